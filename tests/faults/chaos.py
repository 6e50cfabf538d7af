"""Seeded kills, freezes, silences and a failover, under clocked play on two servers."""

import random
import time

from harness.databases import Postgres, frozen
from harness.load import Load
from harness.proxy import Proxy
from harness.scene import eventually, fault

SEED = 1


class Balancer:
    """Sends each request to either server. The audit restarts the first."""

    def __init__(self, servers):
        self.servers = servers
        self.chance = random.Random(SEED)
        self.get, self.kill, self.start = (
            servers[0].get,
            servers[0].kill,
            servers[0].start,
        )

    def post(self, *request):
        return self.chance.choice(self.servers).post(*request)


@fault(Postgres)
def clocked_play_goes_on_and_no_answered_move_is_lost(scene):
    chance, primary = random.Random(SEED), scene.database
    standby = scene.enter_context(
        primary.copy(scene.folder / "standby", "--write-recovery-conf")
    )
    primary.stop("fast")
    primary.start("synchronous_standby_names=walreceiver")
    proxy = scene.enter_context(Proxy(primary))
    servers = [scene.server(DATABASE_URL=proxy.url) for _ in range(2)]

    def rest():
        time.sleep(chance.uniform(0.5, 6))

    def kill():
        server = chance.choice(servers)
        server.kill()
        rest()
        server.start()

    def freeze():
        with frozen(chance.choice(servers).process.pid):
            rest()

    def freeze_postgres():
        with proxy.database.frozen():
            rest()

    def silence_some():
        proxy.silence(lambda link: chance.random() < 0.5)

    def fail_over():
        primary.stop("immediate")
        rest()
        standby.sql("SELECT pg_promote()")
        proxy.database = standby

    faults = [kill, freeze, freeze_postgres, proxy.silence, silence_some]
    faults = [*faults * (6 if scene.full else 1), fail_over]
    chance.shuffle(faults)
    # A move that is refused as too late fails the load. The benchmark's clock is shorter than
    # most of the faults, but players can keep it only on a machine that is not busy.
    per_move_ms = 2000 if scene.is_benchmark else 3_600_000
    clock = {"per_move_ms": per_move_ms, "first_move_ms": per_move_ms}
    games = [{"kind": kind, "clock": clock} for kind in ("chess", "ultimate")]
    load = scene.enter_context(Load(Balancer(servers), 8, games, think_s=0.02))
    for strike in faults:
        scene.advance(load, 100)
        strike()
    scene.advance(load, 100)
    load.finish()
    if scene.is_benchmark:
        # The games that were left unfinished now run out, and must do so before the audit reads them.
        active = "SELECT count(*) FROM games WHERE status = 'active'"
        eventually("the last flags", lambda: standby.sql(active) == "0")
    return f"{len(faults)} faults, {load.audit(standby)}"
