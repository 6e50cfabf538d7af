-- What version 0.1.0 added to its fixture before it was killed: a waiting game, here dated back until it
-- is due, a bot's turn and a game between bots. The first review is set back to its start.
INSERT INTO games VALUES(9,'mfvazf2w629hw70x',0,'chess',0,20261226,'waiting',NULL,NULL,NULL,NULL,NULL,0,1790604800000,'{"seats":[{},{"open":true}],"position":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","updated_at":1790000000000}');
INSERT INTO games VALUES(10,'z0xv3pyghfp78fz7',0,'chess',0,20261226,'active',NULL,NULL,NULL,NULL,NULL,0,1798319450107,'{"seats":[{"bot":8},{}],"position":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","updated_at":1798319447107}');
INSERT INTO games VALUES(11,'6tk9ndrnje635a9a',0,'tic_tac_toe',0,20261226,'active',NULL,NULL,NULL,NULL,NULL,1,1798319450134,'{"seats":[{"bot":1},{"bot":1}],"position":".../.../x.. o","last_move":[1,1,"a1","a1"],"updated_at":1798319447134}');
INSERT INTO setups VALUES(9,NULL,'{"options":{"chess":{"chess960":false,"auto_claim":false}},"start":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","seats":[{"token_hash":"1776e04f2889a951649fb579d1fd6c8fd35852e448c9a926315727c4619091b4"},{"open":true}],"tags":[["Pending","expiry"]],"played_on":"2026-12-26","created_at":1790000000000}','',NULL);
INSERT INTO setups VALUES(10,NULL,'{"options":{"chess":{"chess960":false,"auto_claim":false}},"start":"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1","seats":[{"bot":8},{"token_hash":"22d16c552d47e7129e0def2ba7e5e359a9969bee6ab9184958149b6728e3a570"}],"tags":[["Pending","turn"]],"played_on":"2026-12-26","created_at":1798319447107}','',NULL);
INSERT INTO setups VALUES(11,NULL,'{"options":{"tic_tac_toe":{"size":3,"win_length":3,"first":1}},"start":".../.../... x","seats":[{"bot":1},{"bot":1}],"tags":[["Pending","game"]],"played_on":"2026-12-26","created_at":1798319447131}','',NULL);
INSERT INTO events VALUES(11,1,1798319447134,'moved',1,'a1',NULL,NULL,NULL);
UPDATE game_counter SET last_key = 11;
UPDATE reviews SET status = 'running', due_at = 1798319450000, findings = '' WHERE game_key = 1;
