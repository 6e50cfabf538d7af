"""Plays any kind at random: plyboard bot --command 'python3 random_player.py'"""

import json
import random
import sys

for line in sys.stdin:
    game = json.loads(line)
    if game["status"] == "active":
        print(random.choice(game["legal_moves"]), flush=True)
