-- A row of index_blocks counts only if this table has the same block, revision and last key. A block
-- that is stale, or was stored without checksums, is therefore built again in the background.
CREATE TABLE index_checksums (
    block BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL,
    last_key BIGINT NOT NULL,
    checksums BYTEA NOT NULL -- of the block's cards and of each of its 256 pages
);
