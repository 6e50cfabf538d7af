# The generator knows few media types, so it is told which of them ours are like.
content_type_overrides:
  application/openmetrics-text: text/html
  application/x-chess-pgn: text/html
  application/x-ndjson: text/html
  image/gif: application/octet-stream
  image/png: application/octet-stream
  image/svg+xml: text/html
  text/plain: application/octet-stream
post_hooks: []
literal_enums: true
