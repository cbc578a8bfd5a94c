BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE audit_entities (
	entity_id TEXT NOT NULL, 
	action_id INTEGER NOT NULL, 
	CONSTRAINT pk_audit_entities PRIMARY KEY (entity_id, action_id), 
	CONSTRAINT fk_audit_entities_action_id FOREIGN KEY(action_id) REFERENCES audit_log (id), 
	CONSTRAINT fk_audit_entities_entity_id FOREIGN KEY(entity_id) REFERENCES entities (id)
);
CREATE TABLE audit_log (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	action TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	automatic BOOLEAN NOT NULL, 
	summary TEXT NOT NULL, 
	note TEXT, 
	changes JSON NOT NULL, 
	undone_by INTEGER, 
	at DATETIME NOT NULL
);
CREATE TABLE classify_candidates (
	url TEXT NOT NULL, 
	status TEXT NOT NULL, 
	source TEXT, 
	added_at TEXT NOT NULL, 
	processed_at TEXT, 
	data JSON, 
	error TEXT, 
	preprocessing_stats JSON, 
	resource_key TEXT, 
	granted BOOLEAN, 
	taken_by TEXT, 
	judged_for TEXT, 
	source_url TEXT, 
	collect_relevancy DOUBLE, 
	work_key TEXT, 
	CONSTRAINT pk_classify_candidates PRIMARY KEY (url), 
	CONSTRAINT known_status CHECK (status IN ('new', 'scrape_error', 'classify_error', 'done')), 
	CONSTRAINT uq_classify_candidates_resource_key UNIQUE (resource_key)
);
CREATE TABLE collect_links (
	url TEXT NOT NULL, 
	source_url TEXT NOT NULL, 
	link_text TEXT NOT NULL, 
	context TEXT NOT NULL, 
	ai_safety_relevancy DOUBLE NOT NULL, 
	extracted_at TEXT NOT NULL, 
	promoted_to_classify BOOLEAN DEFAULT 0 NOT NULL, 
	resource_key TEXT NOT NULL, 
	best_relevancy DOUBLE NOT NULL, 
	mentions INTEGER NOT NULL, 
	CONSTRAINT pk_collect_links PRIMARY KEY (url), 
	CONSTRAINT relevancy_in_range CHECK (ai_safety_relevancy >= 0.0 AND ai_safety_relevancy <= 1.0), 
	CONSTRAINT fk_collect_links_source_url FOREIGN KEY(source_url) REFERENCES collect_sources (url), 
	CONSTRAINT uq_collect_links_resource_key UNIQUE (resource_key)
);
CREATE TABLE collect_sightings (
	resource_key TEXT NOT NULL, 
	source_url TEXT NOT NULL, 
	url TEXT NOT NULL, 
	link_text TEXT NOT NULL, 
	context TEXT NOT NULL, 
	relevancy DOUBLE NOT NULL, 
	extracted_at TEXT NOT NULL, 
	precedence TEXT NOT NULL, 
	CONSTRAINT pk_collect_sightings PRIMARY KEY (resource_key, source_url), 
	CONSTRAINT fk_collect_sightings_source_url FOREIGN KEY(source_url) REFERENCES collect_sources (url)
);
CREATE TABLE collect_sources (
	url TEXT NOT NULL, 
	status TEXT NOT NULL, 
	source TEXT, 
	added_at TEXT NOT NULL, 
	processed_at TEXT, 
	data JSON, 
	error TEXT, 
	preprocessing_stats JSON, 
	resource_key TEXT, 
	granted BOOLEAN, 
	taken_by TEXT, 
	judged_for TEXT, 
	CONSTRAINT pk_collect_sources PRIMARY KEY (url), 
	CONSTRAINT known_status CHECK (status IN ('new', 'scrape_error', 'extract_error', 'done')), 
	CONSTRAINT uq_collect_sources_resource_key UNIQUE (resource_key)
);
CREATE TABLE collect_state (
	id TEXT NOT NULL, 
	topic TEXT, 
	taxonomy JSON, 
	dataset_id TEXT, 
	CONSTRAINT pk_collect_state PRIMARY KEY (id)
);
CREATE TABLE crawl_jobs (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	seed_url TEXT NOT NULL, 
	status TEXT NOT NULL, 
	max_pages INTEGER, 
	search_term TEXT, 
	include_subdomains BOOLEAN, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_crawl_jobs PRIMARY KEY (id), 
	CONSTRAINT fk_crawl_jobs_id FOREIGN KEY(id) REFERENCES jobs (id)
);
CREATE TABLE datasets (
	id TEXT NOT NULL, 
	recipe_id TEXT, 
	user_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	fields JSON NOT NULL, 
	total_items INTEGER NOT NULL, 
	pages_scraped INTEGER NOT NULL, 
	last_page_scraped INTEGER NOT NULL, 
	errors INTEGER NOT NULL, 
	duration_ms BIGINT NOT NULL, 
	size_bytes BIGINT NOT NULL, 
	stop_reason TEXT, 
	warnings JSON NOT NULL, 
	metadata JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	completed_at DATETIME, revision INTEGER DEFAULT '0' NOT NULL, embedded_revision INTEGER, 
	CONSTRAINT pk_datasets PRIMARY KEY (id), 
	CONSTRAINT fk_datasets_recipe_id FOREIGN KEY(recipe_id) REFERENCES recipes (id)
);
INSERT INTO "datasets" VALUES('dataset_1a2c305ff7e70518fe304df','recipe_1a2c305ff742f83ff41b88a','local','in_progress','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',8,2,2,0,1049,1583,NULL,'[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-29 18:17:59.934335',NULL,1,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2c306000e0fad24b63cab','recipe_1a2c3060005682e5e1accc3','local','in_progress','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"},{"name":"detail_markdown","type":"string","detail":true},{"name":"medium","type":"string","detail":true},{"name":"weight","type":"number","detail":true},{"name":"insured_for","type":"number","detail":true},{"name":"insured_for_currency","type":"currency","detail":true},{"name":"availability","type":"string","detail":true},{"name":"edition","type":"string","detail":true},{"name":"description","type":"string","detail":true},{"name":"detail_error","type":"string","detail":true}]',16,4,4,0,383,14709,NULL,'[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-29 18:18:00.078961',NULL,2,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2c30601af7565c02f8ad4','recipe_1a2c30601a538ca0724f049','local','complete','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',8,2,2,0,34,1583,'page_limit','[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-29 18:18:00.495092','2026-12-29 18:18:00.532508',1,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2c3060207327ac09cc87f','recipe_1a2c30601a538ca0724f049','local','in_progress','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',0,0,0,0,0,0,NULL,'[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-29 18:18:00.583259',NULL,0,NULL);
CREATE TABLE discovered_urls (
	job_id TEXT NOT NULL, 
	url_hash TEXT NOT NULL, 
	url TEXT NOT NULL, 
	status TEXT NOT NULL, 
	fetch_attempts INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	priority DOUBLE NOT NULL, 
	position INTEGER NOT NULL, 
	found_on TEXT, 
	error TEXT, 
	page_hash TEXT, 
	CONSTRAINT pk_discovered_urls PRIMARY KEY (job_id, url_hash), 
	CONSTRAINT fk_discovered_urls_job_id FOREIGN KEY(job_id) REFERENCES crawl_jobs (id), 
	CONSTRAINT fk_discovered_urls_page_hash FOREIGN KEY(page_hash) REFERENCES pages (url_hash)
);
CREATE TABLE embeddings (
	model TEXT NOT NULL, 
	text_hash TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	CONSTRAINT pk_embeddings PRIMARY KEY (model, text_hash)
);
CREATE TABLE entities (
	id TEXT NOT NULL, 
	entity_type TEXT NOT NULL, 
	origin_hash TEXT NOT NULL, 
	row_key TEXT, 
	identity_key TEXT NOT NULL, 
	key_version TEXT NOT NULL, 
	observation_id TEXT NOT NULL, 
	page_url TEXT NOT NULL, 
	extracted JSON NOT NULL, 
	edits JSON NOT NULL, 
	fields JSON NOT NULL, 
	review_status TEXT NOT NULL, 
	reviewed_at DATETIME, 
	reviewed_by TEXT, 
	auto_reviewed BOOLEAN NOT NULL, 
	changed_since_review BOOLEAN NOT NULL, 
	vanished_at DATETIME, 
	preferred JSON, 
	group_id TEXT NOT NULL, 
	golden_id TEXT, 
	matched_with TEXT, 
	text_hash TEXT, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_entities PRIMARY KEY (id)
);
CREATE TABLE entity_links (
	link_id TEXT NOT NULL, 
	entity_type TEXT NOT NULL, 
	source_a_id TEXT NOT NULL, 
	source_b_id TEXT NOT NULL, 
	similarity_score DOUBLE, 
	reasons JSON NOT NULL, 
	curator_decision TEXT NOT NULL, 
	curator_notes TEXT, 
	decided_by TEXT, 
	decided_at DATETIME, 
	in_bulk BOOLEAN NOT NULL, 
	committed BOOLEAN NOT NULL, 
	implied BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, votes JSON, 
	CONSTRAINT pk_entity_links PRIMARY KEY (link_id), 
	CONSTRAINT fk_entity_links_source_a_id FOREIGN KEY(source_a_id) REFERENCES entities (id), 
	CONSTRAINT fk_entity_links_source_b_id FOREIGN KEY(source_b_id) REFERENCES entities (id), 
	CONSTRAINT uq_entity_links_source_a_id_source_b_id UNIQUE (source_a_id, source_b_id)
);
CREATE TABLE entity_types (
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	definition TEXT NOT NULL, 
	is_preset BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_entity_types PRIMARY KEY (name, version)
);
CREATE TABLE golden_records (
	id TEXT NOT NULL, 
	entity_type TEXT NOT NULL, 
	anchor_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	redirect_to TEXT, 
	sort_key TEXT NOT NULL, 
	fields JSON NOT NULL, 
	source_count INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_golden_records PRIMARY KEY (id), 
	CONSTRAINT fk_golden_records_anchor_id FOREIGN KEY(anchor_id) REFERENCES entities (id)
);
CREATE TABLE host_turns (
	host TEXT NOT NULL, 
	last_turn DOUBLE NOT NULL, 
	held_until DOUBLE NOT NULL, 
	CONSTRAINT pk_host_turns PRIMARY KEY (host)
);
CREATE TABLE items (
	id TEXT NOT NULL, 
	dataset_id TEXT NOT NULL, 
	page_number INTEGER NOT NULL, 
	item_index INTEGER NOT NULL, 
	item_key TEXT NOT NULL, 
	extracted_data JSON NOT NULL, 
	displayed JSON NOT NULL, 
	raw_markdown TEXT, 
	raw_html TEXT, 
	scraped_at DATETIME NOT NULL, 
	source_url TEXT, 
	page_url TEXT, 
	CONSTRAINT pk_items PRIMARY KEY (id), 
	CONSTRAINT fk_items_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE, 
	CONSTRAINT unique_item_per_page UNIQUE (dataset_id, page_number, item_index)
);
INSERT INTO "items" VALUES('item_1a2c305ff996b19468e6293','dataset_1a2c305ff7e70518fe304df',1,0,'2e9bd4e68e0706d4aeead23e','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"}','{"price":"$137.50"}',NULL,NULL,'2026-12-29 18:17:59.947752','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c305ff9978fbe281ed20','dataset_1a2c305ff7e70518fe304df',1,1,'6a40f37d5396bd9d98495473','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"}','{"price":"$175.00"}',NULL,NULL,'2026-12-29 18:17:59.947752','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c305ff9978fc37eb2606','dataset_1a2c305ff7e70518fe304df',1,2,'11f7feb0654896c3aa70de01','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"}','{"price":"$212.50"}',NULL,NULL,'2026-12-29 18:17:59.947752','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c305ff9978fd02dd1559','dataset_1a2c305ff7e70518fe304df',1,3,'da462b84b8bed051597b1082','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}','{"price":"$250.00"}',NULL,NULL,'2026-12-29 18:17:59.947752','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c305ff9978fd7b9c536f','dataset_1a2c305ff7e70518fe304df',2,0,'71c6e9a8e96b412ea3d899c8','{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":287.5,"currency":"USD","date":"2025-12-26"}','{"price":"$287.50"}',NULL,NULL,'2026-12-29 18:17:59.955026','http://127.0.0.1:00000/works/5','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c305ff9978fe1422ab60','dataset_1a2c305ff7e70518fe304df',2,1,'209d2f63d9c1fcd485eb5fd7','{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":325.0,"currency":"USD","date":"2025-12-25"}','{"price":"$325.00"}',NULL,NULL,'2026-12-29 18:17:59.955026','http://127.0.0.1:00000/works/6','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c305ff9978ff141613eb','dataset_1a2c305ff7e70518fe304df',2,2,'034a294b2132d7945e456e94','{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":362.5,"currency":"USD","date":"2025-12-24"}','{"price":"$362.50"}',NULL,NULL,'2026-12-29 18:17:59.955026','http://127.0.0.1:00000/works/7','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c305ff9978ff8eafc6eb','dataset_1a2c305ff7e70518fe304df',2,3,'f02d4c719e4e94e328ef92b1','{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":400.0,"currency":"USD","date":"2025-12-23"}','{"price":"$400.00"}',NULL,NULL,'2026-12-29 18:17:59.955026','http://127.0.0.1:00000/works/8','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c3060035050ed2a9d8c4','dataset_1a2c306000e0fad24b63cab',1,0,'2e9bd4e68e0706d4aeead23e','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30","medium":"Etching","weight":1.5,"insured_for":1200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 21, signed","description":"Made in the studio''s year 1, this piece was shown in Porto and then kept in store for 3 winters, until the family gave it away with its first frame.","detail_markdown":"# Orchard in fog, no. 1\n\nTomás Brel\n\n$137.50\n\nEdition of 21, signed\n\nMade in the studio''s year 1, this piece was shown in Porto and then kept in store for 3 winters, until the family gave it away with its first frame.\n\n| Medium       | Etching   |\n| ------------ | --------- |\n| Weight       | 1.5 kg    |\n| Insured for  | €1,200.00 |\n| Availability | In stock  |","detail_error":null}','{"price":"$137.50","weight":"1.5 kg","insured_for":"€1,200.00"}',NULL,NULL,'2026-12-29 18:18:00.089589','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c306003577a77d5c1552','dataset_1a2c306000e0fad24b63cab',1,1,'6a40f37d5396bd9d98495473','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29","medium":"Gouache on paper","weight":2.5,"insured_for":2200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 22, signed","description":"Made in the studio''s year 2, this piece was shown in Graz and then kept in store for 4 winters, until the family gave it away with its first frame.","detail_markdown":"# Viaduct after rain, no. 2\n\nNoor Hadid\n\n$175.00\n\nEdition of 22, signed\n\nMade in the studio''s year 2, this piece was shown in Graz and then kept in store for 4 winters, until the family gave it away with its first frame.\n\n| Medium       | Gouache on paper |\n| ------------ | ---------------- |\n| Weight       | 2.5 kg           |\n| Insured for  | €2,200.00        |\n| Availability | In stock         |","detail_error":null}','{"price":"$175.00","weight":"2.5 kg","insured_for":"€2,200.00"}',NULL,NULL,'2026-12-29 18:18:00.089589','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c306003577a7ec88b33c','dataset_1a2c306000e0fad24b63cab',1,2,'11f7feb0654896c3aa70de01','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28","medium":"Oil on canvas","weight":3.5,"insured_for":3200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 23, signed","description":"Made in the studio''s year 3, this piece was shown in Turku and then kept in store for 5 winters, until the family gave it away with its first frame.","detail_markdown":"# Lantern by night, no. 3\n\nÅsa Lindqvist\n\n$212.50\n\nEdition of 23, signed\n\nMade in the studio''s year 3, this piece was shown in Turku and then kept in store for 5 winters, until the family gave it away with its first frame.\n\n| Medium       | Oil on canvas |\n| ------------ | ------------- |\n| Weight       | 3.5 kg        |\n| Insured for  | €3,200.00     |\n| Availability | In stock      |","detail_error":null}','{"price":"$212.50","weight":"3.5 kg","insured_for":"€3,200.00"}',NULL,NULL,'2026-12-29 18:18:00.089589','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c306003577a8c2b74e38','dataset_1a2c306000e0fad24b63cab',1,3,'da462b84b8bed051597b1082','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27","medium":"Etching","weight":4.5,"insured_for":4200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 24, signed","description":"Made in the studio''s year 4, this piece was shown in Leeds and then kept in store for 6 winters, until the family gave it away with its first frame.","detail_markdown":"# Meadow under snow, no. 4\n\nInes Varga\n\n$250.00\n\nEdition of 24, signed\n\nMade in the studio''s year 4, this piece was shown in Leeds and then kept in store for 6 winters, until the family gave it away with its first frame.\n\n| Medium       | Etching   |\n| ------------ | --------- |\n| Weight       | 4.5 kg    |\n| Insured for  | €4,200.00 |\n| Availability | In stock  |","detail_error":null}','{"price":"$250.00","weight":"4.5 kg","insured_for":"€4,200.00"}',NULL,NULL,'2026-12-29 18:18:00.089589','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c306003577a92206f7a6','dataset_1a2c306000e0fad24b63cab',2,0,'71c6e9a8e96b412ea3d899c8','{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":287.5,"currency":"USD","date":"2025-12-26","medium":"Gouache on paper","weight":5.5,"insured_for":5200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 25, signed","description":"Made in the studio''s year 5, this piece was shown in Porto and then kept in store for 7 winters, until the family gave it away with its first frame.","detail_markdown":"# Kiln at dawn, no. 5\n\nTomás Brel\n\n$287.50\n\nEdition of 25, signed\n\nMade in the studio''s year 5, this piece was shown in Porto and then kept in store for 7 winters, until the family gave it away with its first frame.\n\n| Medium       | Gouache on paper |\n| ------------ | ---------------- |\n| Weight       | 5.5 kg           |\n| Insured for  | €5,200.00        |\n| Availability | In stock         |","detail_error":null}','{"price":"$287.50","weight":"5.5 kg","insured_for":"€5,200.00"}',NULL,NULL,'2026-12-29 18:18:00.101755','http://127.0.0.1:00000/works/5','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c306003577a9d1a6752a','dataset_1a2c306000e0fad24b63cab',2,1,'209d2f63d9c1fcd485eb5fd7','{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":325.0,"currency":"USD","date":"2025-12-25","medium":"Oil on canvas","weight":6.5,"insured_for":6200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 26, signed","description":"Made in the studio''s year 6, this piece was shown in Graz and then kept in store for 8 winters, until the family gave it away with its first frame.","detail_markdown":"# Estuary in fog, no. 6\n\nNoor Hadid\n\n$325.00\n\nEdition of 26, signed\n\nMade in the studio''s year 6, this piece was shown in Graz and then kept in store for 8 winters, until the family gave it away with its first frame.\n\n| Medium       | Oil on canvas |\n| ------------ | ------------- |\n| Weight       | 6.5 kg        |\n| Insured for  | €6,200.00     |\n| Availability | In stock      |","detail_error":null}','{"price":"$325.00","weight":"6.5 kg","insured_for":"€6,200.00"}',NULL,NULL,'2026-12-29 18:18:00.101755','http://127.0.0.1:00000/works/6','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c306003578270e66b783','dataset_1a2c306000e0fad24b63cab',2,2,'034a294b2132d7945e456e94','{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":362.5,"currency":"USD","date":"2025-12-24","medium":"Etching","weight":7.5,"insured_for":7200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 27, signed","description":"Made in the studio''s year 7, this piece was shown in Turku and then kept in store for 9 winters, until the family gave it away with its first frame.","detail_markdown":"# Harbour after rain, no. 7\n\nÅsa Lindqvist\n\n$362.50\n\nEdition of 27, signed\n\nMade in the studio''s year 7, this piece was shown in Turku and then kept in store for 9 winters, until the family gave it away with its first frame.\n\n| Medium       | Etching   |\n| ------------ | --------- |\n| Weight       | 7.5 kg    |\n| Insured for  | €7,200.00 |\n| Availability | In stock  |","detail_error":null}','{"price":"$362.50","weight":"7.5 kg","insured_for":"€7,200.00"}',NULL,NULL,'2026-12-29 18:18:00.101755','http://127.0.0.1:00000/works/7','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c30600367b8fd5f45bfe','dataset_1a2c306000e0fad24b63cab',2,3,'f02d4c719e4e94e328ef92b1','{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":400.0,"currency":"USD","date":"2025-12-23","medium":"Gouache on paper","weight":8.5,"insured_for":8200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 28, signed","description":"Made in the studio''s year 8, this piece was shown in Leeds and then kept in store for 10 winters, until the family gave it away with its first frame.","detail_markdown":"# Orchard by night, no. 8\n\nInes Varga\n\n$400.00\n\nEdition of 28, signed\n\nMade in the studio''s year 8, this piece was shown in Leeds and then kept in store for 10 winters, until the family gave it away with its first frame.\n\n| Medium       | Gouache on paper |\n| ------------ | ---------------- |\n| Weight       | 8.5 kg           |\n| Insured for  | €8,200.00        |\n| Availability | In stock         |","detail_error":null}','{"price":"$400.00","weight":"8.5 kg","insured_for":"€8,200.00"}',NULL,NULL,'2026-12-29 18:18:00.101755','http://127.0.0.1:00000/works/8','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c30600367b901cbac383','dataset_1a2c306000e0fad24b63cab',3,0,'7e8e79d0699e25b28c7867bf','{"title":"Viaduct under snow, no. 9","link":"http://127.0.0.1:00000/works/9","artist":"Tomás Brel","price":437.5,"currency":"USD","date":"2025-12-22","medium":"Oil on canvas","weight":9.5,"insured_for":9200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 29, signed","description":"Made in the studio''s year 9, this piece was shown in Porto and then kept in store for 11 winters, until the family gave it away with its first frame.","detail_markdown":"# Viaduct under snow, no. 9\n\nTomás Brel\n\n$437.50\n\nEdition of 29, signed\n\nMade in the studio''s year 9, this piece was shown in Porto and then kept in store for 11 winters, until the family gave it away with its first frame.\n\n| Medium       | Oil on canvas |\n| ------------ | ------------- |\n| Weight       | 9.5 kg        |\n| Insured for  | €9,200.00     |\n| Availability | In stock      |","detail_error":null}','{"price":"$437.50","weight":"9.5 kg","insured_for":"€9,200.00"}',NULL,NULL,'2026-12-29 18:18:00.108774','http://127.0.0.1:00000/works/9','http://127.0.0.1:00000/list?page=3');
INSERT INTO "items" VALUES('item_1a2c30600367b9076f1f5ea','dataset_1a2c306000e0fad24b63cab',3,1,'02135a9e748e796ecfe2b68e','{"title":"Lantern at dawn, no. 10","link":"http://127.0.0.1:00000/works/10","artist":"Noor Hadid","price":475.0,"currency":"USD","date":"2025-12-21","medium":"Etching","weight":10.5,"insured_for":10200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 30, signed","description":"Made in the studio''s year 10, this piece was shown in Graz and then kept in store for 12 winters, until the family gave it away with its first frame.","detail_markdown":"# Lantern at dawn, no. 10\n\nNoor Hadid\n\n$475.00\n\nEdition of 30, signed\n\nMade in the studio''s year 10, this piece was shown in Graz and then kept in store for 12 winters, until the family gave it away with its first frame.\n\n| Medium       | Etching    |\n| ------------ | ---------- |\n| Weight       | 10.5 kg    |\n| Insured for  | €10,200.00 |\n| Availability | In stock   |","detail_error":null}','{"price":"$475.00","weight":"10.5 kg","insured_for":"€10,200.00"}',NULL,NULL,'2026-12-29 18:18:00.108774','http://127.0.0.1:00000/works/10','http://127.0.0.1:00000/list?page=3');
INSERT INTO "items" VALUES('item_1a2c30600367b91190acbd3','dataset_1a2c306000e0fad24b63cab',3,2,'20b6128c77d62a8a07136aba','{"title":"Meadow in fog, no. 11","link":"http://127.0.0.1:00000/works/11","artist":"Åsa Lindqvist","price":512.5,"currency":"USD","date":"2025-12-20","medium":"Gouache on paper","weight":11.5,"insured_for":11200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 31, signed","description":"Made in the studio''s year 11, this piece was shown in Turku and then kept in store for 13 winters, until the family gave it away with its first frame.","detail_markdown":"# Meadow in fog, no. 11\n\nÅsa Lindqvist\n\n$512.50\n\nEdition of 31, signed\n\nMade in the studio''s year 11, this piece was shown in Turku and then kept in store for 13 winters, until the family gave it away with its first frame.\n\n| Medium       | Gouache on paper |\n| ------------ | ---------------- |\n| Weight       | 11.5 kg          |\n| Insured for  | €11,200.00       |\n| Availability | In stock         |","detail_error":null}','{"price":"$512.50","weight":"11.5 kg","insured_for":"€11,200.00"}',NULL,NULL,'2026-12-29 18:18:00.108774','http://127.0.0.1:00000/works/11','http://127.0.0.1:00000/list?page=3');
INSERT INTO "items" VALUES('item_1a2c30600367b91d28a7cc9','dataset_1a2c306000e0fad24b63cab',3,3,'7ed8f0c5cf8785ca20840fb0','{"title":"Kiln after rain, no. 12","link":"http://127.0.0.1:00000/works/12","artist":"Ines Varga","price":550.0,"currency":"USD","date":"2025-12-19","medium":"Oil on canvas","weight":12.5,"insured_for":12200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 32, signed","description":"Made in the studio''s year 12, this piece was shown in Leeds and then kept in store for 14 winters, until the family gave it away with its first frame.","detail_markdown":"# Kiln after rain, no. 12\n\nInes Varga\n\n$550.00\n\nEdition of 32, signed\n\nMade in the studio''s year 12, this piece was shown in Leeds and then kept in store for 14 winters, until the family gave it away with its first frame.\n\n| Medium       | Oil on canvas |\n| ------------ | ------------- |\n| Weight       | 12.5 kg       |\n| Insured for  | €12,200.00    |\n| Availability | In stock      |","detail_error":null}','{"price":"$550.00","weight":"12.5 kg","insured_for":"€12,200.00"}',NULL,NULL,'2026-12-29 18:18:00.108774','http://127.0.0.1:00000/works/12','http://127.0.0.1:00000/list?page=3');
INSERT INTO "items" VALUES('item_1a2c30600367b92425c1fea','dataset_1a2c306000e0fad24b63cab',4,0,'6f7cffba955bdcb804fe3e52','{"title":"Estuary by night, no. 13","link":"http://127.0.0.1:00000/works/13","artist":"Tomás Brel","price":587.5,"currency":"USD","date":"2025-12-18","medium":"Etching","weight":13.5,"insured_for":13200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 33, signed","description":"Made in the studio''s year 13, this piece was shown in Porto and then kept in store for 15 winters, until the family gave it away with its first frame.","detail_markdown":"# Estuary by night, no. 13\n\nTomás Brel\n\n$587.50\n\nEdition of 33, signed\n\nMade in the studio''s year 13, this piece was shown in Porto and then kept in store for 15 winters, until the family gave it away with its first frame.\n\n| Medium       | Etching    |\n| ------------ | ---------- |\n| Weight       | 13.5 kg    |\n| Insured for  | €13,200.00 |\n| Availability | In stock   |","detail_error":null}','{"price":"$587.50","weight":"13.5 kg","insured_for":"€13,200.00"}',NULL,NULL,'2026-12-29 18:18:00.115274','http://127.0.0.1:00000/works/13','http://127.0.0.1:00000/list?page=4');
INSERT INTO "items" VALUES('item_1a2c30600367f4e4bba7c66','dataset_1a2c306000e0fad24b63cab',4,1,'44149f6d482a2baabbbf8c35','{"title":"Harbour under snow, no. 14","link":"http://127.0.0.1:00000/works/14","artist":"Noor Hadid","price":625.0,"currency":"USD","date":"2025-12-17"}','{"price":"$625.00"}',NULL,NULL,'2026-12-29 18:18:00.115274','http://127.0.0.1:00000/works/14','http://127.0.0.1:00000/list?page=4');
INSERT INTO "items" VALUES('item_1a2c30600367f4e4bd8382a','dataset_1a2c306000e0fad24b63cab',4,2,'22e359e5467949f13be8490a','{"title":"Orchard at dawn, no. 15","link":"http://127.0.0.1:00000/works/15","artist":"Åsa Lindqvist","price":662.5,"currency":"USD","date":"2025-12-16","medium":"Oil on canvas","weight":15.5,"insured_for":15200.0,"insured_for_currency":"EUR","availability":"In stock","edition":"Edition of 35, signed","description":"Made in the studio''s year 15, this piece was shown in Turku and then kept in store for 17 winters, until the family gave it away with its first frame.","detail_markdown":"# Orchard at dawn, no. 15\n\nÅsa Lindqvist\n\n$662.50\n\nEdition of 35, signed\n\nMade in the studio''s year 15, this piece was shown in Turku and then kept in store for 17 winters, until the family gave it away with its first frame.\n\n| Medium       | Oil on canvas |\n| ------------ | ------------- |\n| Weight       | 15.5 kg       |\n| Insured for  | €15,200.00    |\n| Availability | In stock      |","detail_error":null}','{"price":"$662.50","weight":"15.5 kg","insured_for":"€15,200.00"}',NULL,NULL,'2026-12-29 18:18:00.115274','http://127.0.0.1:00000/works/15','http://127.0.0.1:00000/list?page=4');
INSERT INTO "items" VALUES('item_1a2c30600367f4f1c5b73ad','dataset_1a2c306000e0fad24b63cab',4,3,'2c0352dec71f3371470817d5','{"title":"Viaduct in fog, no. 16","link":"http://127.0.0.1:00000/works/16","artist":"Ines Varga","price":700.0,"currency":"USD","date":"2025-12-15"}','{"price":"$700.00"}',NULL,NULL,'2026-12-29 18:18:00.115274','http://127.0.0.1:00000/works/16','http://127.0.0.1:00000/list?page=4');
INSERT INTO "items" VALUES('item_1a2c30601c24b8dc96aa021','dataset_1a2c30601af7565c02f8ad4',1,0,'2e9bd4e68e0706d4aeead23e','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"}','{"price":"$137.50"}',NULL,NULL,'2026-12-29 18:18:00.505754','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c30601c24b8e33b845aa','dataset_1a2c30601af7565c02f8ad4',1,1,'6a40f37d5396bd9d98495473','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"}','{"price":"$175.00"}',NULL,NULL,'2026-12-29 18:18:00.505754','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c30601c24b8ead495383','dataset_1a2c30601af7565c02f8ad4',1,2,'11f7feb0654896c3aa70de01','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"}','{"price":"$212.50"}',NULL,NULL,'2026-12-29 18:18:00.505754','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c30601c24b8f539e4ecb','dataset_1a2c30601af7565c02f8ad4',1,3,'da462b84b8bed051597b1082','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}','{"price":"$250.00"}',NULL,NULL,'2026-12-29 18:18:00.505754','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2c30601c24b8fc1ab29aa','dataset_1a2c30601af7565c02f8ad4',2,0,'71c6e9a8e96b412ea3d899c8','{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":287.5,"currency":"USD","date":"2025-12-26"}','{"price":"$287.50"}',NULL,NULL,'2026-12-29 18:18:00.508020','http://127.0.0.1:00000/works/5','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c30601c24b9051daa83a','dataset_1a2c30601af7565c02f8ad4',2,1,'209d2f63d9c1fcd485eb5fd7','{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":325.0,"currency":"USD","date":"2025-12-25"}','{"price":"$325.00"}',NULL,NULL,'2026-12-29 18:18:00.508020','http://127.0.0.1:00000/works/6','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c30601c24b9151283925','dataset_1a2c30601af7565c02f8ad4',2,2,'034a294b2132d7945e456e94','{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":362.5,"currency":"USD","date":"2025-12-24"}','{"price":"$362.50"}',NULL,NULL,'2026-12-29 18:18:00.508020','http://127.0.0.1:00000/works/7','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2c30601c276b56c446c15','dataset_1a2c30601af7565c02f8ad4',2,3,'f02d4c719e4e94e328ef92b1','{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":400.0,"currency":"USD","date":"2025-12-23"}','{"price":"$400.00"}',NULL,NULL,'2026-12-29 18:18:00.508020','http://127.0.0.1:00000/works/8','http://127.0.0.1:00000/list?page=2');
CREATE TABLE job_entities (
	job_id TEXT NOT NULL, 
	entity_id TEXT NOT NULL, 
	CONSTRAINT pk_job_entities PRIMARY KEY (job_id, entity_id), 
	CONSTRAINT fk_job_entities_entity_id FOREIGN KEY(entity_id) REFERENCES entities (id), 
	CONSTRAINT fk_job_entities_job_id FOREIGN KEY(job_id) REFERENCES crawl_jobs (id)
);
CREATE TABLE job_log (
	id TEXT NOT NULL, 
	job_id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT pk_job_log PRIMARY KEY (id), 
	CONSTRAINT fk_job_log_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_log" VALUES('line_1a2c305fae64a48ee3d7eb9','job_1a2c305fad77337a33ceb95','2026-12-29 18:17:58.758753','Started by 10314@machine.');
INSERT INTO "job_log" VALUES('line_1a2c305ffb06c312417da1d','job_1a2c305fad77337a33ceb95','2026-12-29 18:17:59.984024','Interrupted.');
INSERT INTO "job_log" VALUES('line_1a2c305ffd23ccf7c07b0c3','job_1a2c305ffc35a268e1016d3','2026-12-29 18:18:00.018543','Started by 10314@machine.');
INSERT INTO "job_log" VALUES('line_1a2c306017b7088062f43f4','job_1a2c305ffc35a268e1016d3','2026-12-29 18:18:00.443193','Interrupted.');
INSERT INTO "job_log" VALUES('line_1a2c306019026e807d2c9f0','job_1a2c30601885612985f0edc','2026-12-29 18:18:00.464441','Started by 10314@machine.');
INSERT INTO "job_log" VALUES('line_1a2c30601dd00d68074d283','job_1a2c30601885612985f0edc','2026-12-29 18:18:00.541871','8 rows from 2 pages.');
INSERT INTO "job_log" VALUES('line_1a2c30601de6d6fca898461','job_1a2c30601885612985f0edc','2026-12-29 18:18:00.542023','Complete (page_limit).');
INSERT INTO "job_log" VALUES('line_1a2c30601fc2d4df8779471','job_1a2c30601f42e9a1dce62e7','2026-12-29 18:18:00.572470','Started by 10314@machine.');
INSERT INTO "job_log" VALUES('line_1a2c3060278099e9339738a','job_1a2c30601f42e9a1dce62e7','2026-12-29 18:18:00.696938','Interrupted.');
CREATE TABLE jobs (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	arguments JSON NOT NULL, 
	checkpoint JSON, 
	complete BOOLEAN, 
	stop_reason TEXT, 
	warnings JSON NOT NULL, 
	cancel_requested BOOLEAN NOT NULL, 
	lease_owner TEXT, 
	lease_epoch INTEGER NOT NULL, 
	lease_expires_at DOUBLE, 
	created_at DATETIME NOT NULL, 
	finished_at DATETIME, background BOOLEAN DEFAULT 0 NOT NULL, parent_id TEXT, progress JSON, 
	CONSTRAINT pk_jobs PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES('job_1a2c305fad77337a33ceb95','local','scrape','queued','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"listing","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"relearn":false,"extraction":{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null},"output":null,"append":null,"pace":null,"notices":[]}','{"source_id":"source_1a2c305ff5d3a1cfd819e8d","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-29T18:17:59Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"items_per_page":4,"ai_detected":false}},"recipe_id":"recipe_1a2c305ff742f83ff41b88a","recipe_name":"listing","dataset_id":"dataset_1a2c305ff7e70518fe304df","extraction":{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"position":{"page":2,"next_url":"http://127.0.0.1:00000/list?page=3","last_known_page":3,"visited":["ec8befedd0c3049420e26239","f9c877c2bc1a852f5c0e56ab","86eb1528cf64fed54ff0798e","e2dd869f3bbfe225a775ef78"],"failures":[],"had_cookies":false},"tally":{"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"culture":{"language":"en","territory":null},"evidence":{"artist":{"cells":8,"wordy":8,"word:tomás brel":2,"word:noor hadid":2,"word:åsa lindqvist":2,"word:ines varga":2},"price":{"cells":8,"money":8,".":8,"number":8,"unit:":8},"date":{"cells":8,"date":8,"label:":8}},"pages":2,"items":8,"left_out":{},"unread":{},"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8,"":8},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null}},"stated":{"items":null,"pages":null,"first":null,"wording":""},"needs_browser":false,"warnings":[],"seconds":1.0489080619991,"started_at":"2026-12-29T18:17:58.906703Z","is_checked":true,"overrides":null,"browser_note":null,"notes":[],"repairs":[],"repaired_version":null,"superseded":[],"unseen":[],"headers":[],"losses":[],"redesigned":false,"memory":{"rows":[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":"$137.50","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":"$175.00","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":"$212.50","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":"$250.00","date":"2025-12-27"},{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":"$287.50","date":"2025-12-26"},{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":"$325.00","date":"2025-12-25"},{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":"$362.50","date":"2025-12-24"},{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":"$400.00","date":"2025-12-23"}],"examples":{"title":["Orchard in fog, no. 1","Viaduct after rain, no. 2","Lantern by night, no. 3","Meadow under snow, no. 4","Kiln at dawn, no. 5","Estuary in fog, no. 6","Harbour after rain, no. 7","Orchard by night, no. 8"],"link":["http://127.0.0.1:00000/works/1","http://127.0.0.1:00000/works/2","http://127.0.0.1:00000/works/3","http://127.0.0.1:00000/works/4","http://127.0.0.1:00000/works/5","http://127.0.0.1:00000/works/6","http://127.0.0.1:00000/works/7","http://127.0.0.1:00000/works/8"],"artist":["Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga","Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga"],"price":["$137.50","$175.00","$212.50","$250.00","$287.50","$325.00","$362.50","$400.00"],"date":["2025-12-30","2025-12-29","2025-12-28","2025-12-27","2025-12-26","2025-12-25","2025-12-24","2025-12-23"]},"places":{"title":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"link":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"artist":{"caption":[],"unit":[],"marks":["artist"],"struck":false,"spot":[2]},"price":{"caption":[],"unit":[],"marks":["price"],"struck":false,"spot":[3]},"date":{"caption":[],"unit":[],"marks":["date"],"struck":false,"spot":[4]}},"markup":{"div.card 0":1.0,"h3 0":1.0,"a 0":1.0,"span.artist 0":1.0,"span.price 0":1.0,"span.date 0":1.0},"neighbours":[],"other_prices":[],"page_one":4,"pages":2,"total":8,"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8}},"ending":null,"details":null,"unchanged_pages":0,"carried":0,"delivery":null}',NULL,NULL,'[]',0,NULL,1,1.79856830998293304446e+09,'2026-12-29 18:17:58.743862',NULL,0,NULL,'{"summary":"8 rows from 2 pages","fraction":null}');
INSERT INTO "jobs" VALUES('job_1a2c305ffc35a268e1016d3','local','scrape','queued','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"details","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"relearn":false,"extraction":{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":true,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null},"output":null,"append":null,"pace":null,"notices":[]}','{"source_id":"source_1a2c305ff5d3a1cfd819e8d","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-29T18:17:59Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"items_per_page":4,"ai_detected":false}},"recipe_id":"recipe_1a2c3060005682e5e1accc3","recipe_name":"details","dataset_id":"dataset_1a2c306000e0fad24b63cab","extraction":{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":true,"detail_columns":null},"position":{"page":4,"next_url":null,"last_known_page":4,"visited":["ec8befedd0c3049420e26239","f9c877c2bc1a852f5c0e56ab","86eb1528cf64fed54ff0798e","e2dd869f3bbfe225a775ef78","b876284bca020c74a726cb96","b826b84f1e364484b7fb94ab","e259b0c3b8a8727e212fe974","3345f8d1b3989f2cb5349f57"],"failures":[],"had_cookies":false},"tally":{"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"culture":{"language":"en","territory":null},"evidence":{"artist":{"cells":16,"wordy":16,"word:tomás brel":4,"word:noor hadid":4,"word:åsa lindqvist":4,"word:ines varga":4},"price":{"cells":16,"money":16,".":16,"number":16,"unit:":16},"date":{"cells":16,"date":16,"label:":16}},"pages":4,"items":16,"left_out":{},"unread":{},"filled":{"title":16,"link":16,"artist":16,"price":16,"date":16,"":16},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null}},"stated":{"items":null,"pages":null,"first":null,"wording":""},"needs_browser":false,"warnings":[],"seconds":0.3834689149989572,"started_at":"2026-12-29T18:18:00.032896Z","is_checked":true,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"browser_note":null,"notes":[],"repairs":[],"repaired_version":null,"superseded":[],"unseen":[],"headers":[],"losses":[],"redesigned":false,"memory":{"rows":[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":"$137.50","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":"$175.00","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":"$212.50","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":"$250.00","date":"2025-12-27"},{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":"$287.50","date":"2025-12-26"},{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":"$325.00","date":"2025-12-25"},{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":"$362.50","date":"2025-12-24"},{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":"$400.00","date":"2025-12-23"},{"title":"Viaduct under snow, no. 9","link":"http://127.0.0.1:00000/works/9","artist":"Tomás Brel","price":"$437.50","date":"2025-12-22"},{"title":"Lantern at dawn, no. 10","link":"http://127.0.0.1:00000/works/10","artist":"Noor Hadid","price":"$475.00","date":"2025-12-21"},{"title":"Meadow in fog, no. 11","link":"http://127.0.0.1:00000/works/11","artist":"Åsa Lindqvist","price":"$512.50","date":"2025-12-20"},{"title":"Kiln after rain, no. 12","link":"http://127.0.0.1:00000/works/12","artist":"Ines Varga","price":"$550.00","date":"2025-12-19"},{"title":"Estuary by night, no. 13","link":"http://127.0.0.1:00000/works/13","artist":"Tomás Brel","price":"$587.50","date":"2025-12-18"},{"title":"Harbour under snow, no. 14","link":"http://127.0.0.1:00000/works/14","artist":"Noor Hadid","price":"$625.00","date":"2025-12-17"},{"title":"Orchard at dawn, no. 15","link":"http://127.0.0.1:00000/works/15","artist":"Åsa Lindqvist","price":"$662.50","date":"2025-12-16"},{"title":"Viaduct in fog, no. 16","link":"http://127.0.0.1:00000/works/16","artist":"Ines Varga","price":"$700.00","date":"2025-12-15"}],"examples":{"title":["Orchard in fog, no. 1","Viaduct after rain, no. 2","Lantern by night, no. 3","Meadow under snow, no. 4","Kiln at dawn, no. 5","Estuary in fog, no. 6","Harbour after rain, no. 7","Orchard by night, no. 8","Viaduct under snow, no. 9","Lantern at dawn, no. 10","Meadow in fog, no. 11","Kiln after rain, no. 12"],"link":["http://127.0.0.1:00000/works/1","http://127.0.0.1:00000/works/2","http://127.0.0.1:00000/works/3","http://127.0.0.1:00000/works/4","http://127.0.0.1:00000/works/5","http://127.0.0.1:00000/works/6","http://127.0.0.1:00000/works/7","http://127.0.0.1:00000/works/8","http://127.0.0.1:00000/works/9","http://127.0.0.1:00000/works/10","http://127.0.0.1:00000/works/11","http://127.0.0.1:00000/works/12"],"artist":["Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga","Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga","Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga"],"price":["$137.50","$175.00","$212.50","$250.00","$287.50","$325.00","$362.50","$400.00","$437.50","$475.00","$512.50","$550.00"],"date":["2025-12-30","2025-12-29","2025-12-28","2025-12-27","2025-12-26","2025-12-25","2025-12-24","2025-12-23","2025-12-22","2025-12-21","2025-12-20","2025-12-19"]},"places":{"title":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"link":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"artist":{"caption":[],"unit":[],"marks":["artist"],"struck":false,"spot":[2]},"price":{"caption":[],"unit":[],"marks":["price"],"struck":false,"spot":[3]},"date":{"caption":[],"unit":[],"marks":["date"],"struck":false,"spot":[4]}},"markup":{"div.card 0":1.0,"h3 0":1.0,"a 0":1.0,"span.artist 0":1.0,"span.price 0":1.0,"span.date 0":1.0},"neighbours":[],"other_prices":[],"page_one":4,"pages":4,"total":16,"filled":{"title":16,"link":16,"artist":16,"price":16,"date":16}},"ending":{"reason":"no_next_link","complete":true,"message":""},"details":{"link_field":"link","listing":["title","link","artist","price","currency","date"],"wanted":null,"engine":"http","date_order":null,"earlier_plan":null,"earlier_dataset_id":null,"plan":{"fields":[{"name":"medium","sources":["label:medium"],"format":{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false},"multiple":false,"share":1.0},{"name":"weight","sources":["label:weight"],"format":{"type":"number","decimal":".","date_order":null,"unit":"kg","money":false,"relative":false,"accounting":false},"multiple":false,"share":1.0},{"name":"insured_for","sources":["label:insured for"],"format":{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false},"multiple":false,"share":1.0},{"name":"availability","sources":["label:availability"],"format":{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false},"multiple":false,"share":1.0},{"name":"edition","sources":["text:p.edition"],"format":{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false},"multiple":false,"share":1.0},{"name":"description","sources":["text:div.description"],"format":{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false},"multiple":false,"share":1.0}],"passed_over":["meta:keywords"],"boilerplate":["eedff025e7bc","869ce30ae679","91159e0583cd","8fd7a462dd95","b87b3c382e4e"]},"culture":{"language":"en","territory":null},"evidence":{"medium":{"cells":14,"wordy":14,"word:etching":5,"word:gouache on paper":4,"word:oil on canvas":5},"weight":{"cells":14,".":14,"number":14,"unit:kg":14},"insured_for":{"cells":14,"money":14,".":14,"number":14,"unit:":14},"availability":{"cells":14,"wordy":14,"word:in stock":14},"edition":{"cells":14,"misfit":14},"description":{"cells":14,"misfit":14}},"total":16,"read":14,"failures":{},"unlinked":0,"refusal":null,"filled":{"medium":14,"weight":14,"insured_for":14,"availability":14,"edition":14,"description":14},"unread":{},"moved":[],"misread":[],"left_out":[],"strangers":{},"http_matches":0},"unchanged_pages":0,"carried":0,"delivery":null}',NULL,NULL,'[]',0,NULL,1,1.7985683104425411224e+09,'2026-12-29 18:18:00.003904',NULL,0,NULL,'{"summary":"16 rows from 4 pages","fraction":null}');
INSERT INTO "jobs" VALUES('job_1a2c30601885612985f0edc','local','scrape','completed','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"check","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"relearn":false,"extraction":{"page_count":2,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null},"output":null,"append":null,"pace":null,"notices":[]}','{"source_id":"source_1a2c305ff5d3a1cfd819e8d","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-29T18:17:59Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"items_per_page":4,"ai_detected":false}},"recipe_id":"recipe_1a2c30601a538ca0724f049","recipe_name":"check","dataset_id":"dataset_1a2c30601af7565c02f8ad4","extraction":{"page_count":2,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"position":{"page":2,"next_url":"http://127.0.0.1:00000/list?page=3","last_known_page":3,"visited":[],"failures":[],"had_cookies":false},"tally":{"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"culture":{"language":"en","territory":null},"evidence":{},"pages":2,"items":8,"left_out":{},"unread":{},"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8,"":8},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null}},"stated":{"items":null,"pages":null,"first":null,"wording":""},"needs_browser":false,"warnings":[],"seconds":0.033520975997817004,"started_at":"2026-12-29T18:18:00.474926Z","is_checked":true,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"browser_note":null,"notes":[],"repairs":[],"repaired_version":null,"superseded":[],"unseen":[],"headers":[],"losses":[],"redesigned":false,"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{}},"ending":{"reason":"page_limit","complete":true,"message":""},"details":null,"unchanged_pages":0,"carried":0,"delivery":null}',1,'page_limit','[]',0,NULL,1,1.79856831054648232462e+09,'2026-12-29 18:18:00.456751','2026-12-29 18:18:00.540556',0,NULL,'{"summary":"8 rows from 2 pages","fraction":1.0}');
INSERT INTO "jobs" VALUES('job_1a2c30601f42e9a1dce62e7','local','scrape','queued','{"recipe_id":"recipe_1a2c30601a538ca0724f049","url":"http://127.0.0.1:00000/list","base_url":null,"name":"check","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"relearn":false,"extraction":{"page_count":2,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null},"output":null,"append":null,"pace":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"notices":[]}','{"source_id":"source_1a2c305ff5d3a1cfd819e8d","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-29T18:17:59Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"items_per_page":4,"ai_detected":false}},"recipe_id":"recipe_1a2c30601a538ca0724f049","recipe_name":"check","dataset_id":"dataset_1a2c3060207327ac09cc87f","extraction":{"page_count":2,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"position":{"page":0,"next_url":"http://127.0.0.1:00000/list","last_known_page":0,"visited":[],"failures":[],"had_cookies":false},"tally":{"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"culture":{"language":"en","territory":null},"evidence":{},"pages":0,"items":0,"left_out":{},"unread":{},"filled":{},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null}},"stated":{"items":null,"pages":null,"first":null,"wording":""},"needs_browser":false,"warnings":[],"seconds":0.0,"started_at":"2026-12-29T18:18:00.579172Z","is_checked":false,"overrides":null,"browser_note":null,"notes":[],"repairs":[],"repaired_version":null,"superseded":[],"unseen":[],"headers":[],"losses":[],"redesigned":false,"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{}},"ending":null,"details":null,"unchanged_pages":0,"carried":0,"delivery":null}',NULL,NULL,'[]',0,NULL,1,1.79856831069597077367e+09,'2026-12-29 18:18:00.564149',NULL,0,NULL,NULL);
CREATE TABLE match_models (
	entity_type TEXT NOT NULL, 
	state JSON NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_match_models PRIMARY KEY (entity_type)
);
CREATE TABLE model_calls (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	job_id TEXT, 
	model TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cost DOUBLE, 
	charge DOUBLE NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_model_calls PRIMARY KEY (id)
);
CREATE TABLE model_replies (
	request_hash TEXT NOT NULL, 
	model TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_model_replies PRIMARY KEY (request_hash)
);
CREATE TABLE observations (
	id TEXT NOT NULL, 
	entity_id TEXT NOT NULL, 
	job_id TEXT NOT NULL, 
	page_url TEXT NOT NULL, 
	place JSON NOT NULL, 
	extracted JSON NOT NULL, 
	type_version INTEGER NOT NULL, 
	method TEXT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	source_text TEXT NOT NULL, 
	flags JSON NOT NULL, 
	observed_at DATETIME NOT NULL, 
	CONSTRAINT pk_observations PRIMARY KEY (id), 
	CONSTRAINT fk_observations_entity_id FOREIGN KEY(entity_id) REFERENCES entities (id)
);
CREATE TABLE page_copies (
	recipe_id TEXT NOT NULL, 
	url_hash TEXT NOT NULL, 
	url TEXT NOT NULL, 
	headers JSON NOT NULL, 
	body BLOB NOT NULL, 
	used_at DATETIME NOT NULL, 
	CONSTRAINT pk_page_copies PRIMARY KEY (recipe_id, url_hash), 
	CONSTRAINT fk_page_copies_recipe_id FOREIGN KEY(recipe_id) REFERENCES recipes (id) ON DELETE CASCADE
);
CREATE TABLE pages (
	url_hash TEXT NOT NULL, 
	url TEXT NOT NULL, 
	title TEXT, 
	md TEXT NOT NULL, 
	html BLOB NOT NULL, 
	content_hash TEXT NOT NULL, 
	engine TEXT NOT NULL, 
	headers JSON NOT NULL, 
	extraction_status TEXT NOT NULL, 
	extraction_error TEXT, 
	extracted_with JSON, 
	fetched_at DATETIME NOT NULL, 
	CONSTRAINT pk_pages PRIMARY KEY (url_hash)
);
CREATE TABLE recipes (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	auto_named BOOLEAN NOT NULL, 
	description TEXT, 
	source_id TEXT NOT NULL, 
	source_version INTEGER NOT NULL, 
	base_url TEXT NOT NULL, 
	extraction JSON NOT NULL, 
	execution JSON NOT NULL, 
	access JSON, 
	schedule JSON, 
	status TEXT NOT NULL, 
	active_dataset_id TEXT, 
	total_runs INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, saved_from TEXT, retention JSON, memory JSON, detail_plan JSON, webhook JSON, 
	CONSTRAINT pk_recipes PRIMARY KEY (id), 
	CONSTRAINT fk_recipes_source_id FOREIGN KEY(source_id) REFERENCES sources (id), 
	CONSTRAINT uq_recipes_user_id_name UNIQUE (user_id, name)
);
INSERT INTO "recipes" VALUES('recipe_1a2c305ff742f83ff41b88a','local','listing',0,NULL,'source_1a2c305ff5d3a1cfd819e8d',1,'http://127.0.0.1:00000/list','{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null}',NULL,'active',NULL,1,'2026-12-29 18:17:59.924324','2026-12-29 18:17:59.924324',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "recipes" VALUES('recipe_1a2c3060005682e5e1accc3','local','details',0,NULL,'source_1a2c305ff5d3a1cfd819e8d',1,'http://127.0.0.1:00000/list','{"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":true,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null}',NULL,'active',NULL,1,'2026-12-29 18:18:00.068746','2026-12-29 18:18:00.068746',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "recipes" VALUES('recipe_1a2c30601a538ca0724f049','local','check',0,NULL,'source_1a2c305ff5d3a1cfd819e8d',1,'http://127.0.0.1:00000/list','{"page_count":2,"item_count":null,"date_range":null,"columns":null,"renames":{},"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null}',NULL,'active','dataset_1a2c30601af7565c02f8ad4',2,'2026-12-29 18:18:00.485189','2026-12-29 18:18:00.538467',NULL,NULL,'{"memory":{"rows":[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":"$137.50","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":"$175.00","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":"$212.50","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":"$250.00","date":"2025-12-27"},{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":"$287.50","date":"2025-12-26"},{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":"$325.00","date":"2025-12-25"},{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":"$362.50","date":"2025-12-24"},{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":"$400.00","date":"2025-12-23"}],"examples":{"title":["Orchard in fog, no. 1","Viaduct after rain, no. 2","Lantern by night, no. 3","Meadow under snow, no. 4","Kiln at dawn, no. 5","Estuary in fog, no. 6","Harbour after rain, no. 7","Orchard by night, no. 8"],"link":["http://127.0.0.1:00000/works/1","http://127.0.0.1:00000/works/2","http://127.0.0.1:00000/works/3","http://127.0.0.1:00000/works/4","http://127.0.0.1:00000/works/5","http://127.0.0.1:00000/works/6","http://127.0.0.1:00000/works/7","http://127.0.0.1:00000/works/8"],"artist":["Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga","Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga"],"price":["$137.50","$175.00","$212.50","$250.00","$287.50","$325.00","$362.50","$400.00"],"date":["2025-12-30","2025-12-29","2025-12-28","2025-12-27","2025-12-26","2025-12-25","2025-12-24","2025-12-23"]},"places":{"title":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"link":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"artist":{"caption":[],"unit":[],"marks":["artist"],"struck":false,"spot":[2]},"price":{"caption":[],"unit":[],"marks":["price"],"struck":false,"spot":[3]},"date":{"caption":[],"unit":[],"marks":["date"],"struck":false,"spot":[4]}},"markup":{"div.card 0":1.0,"h3 0":1.0,"a 0":1.0,"span.artist 0":1.0,"span.price 0":1.0,"span.date 0":1.0},"neighbours":[],"other_prices":[],"page_one":4,"pages":2,"total":8,"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8}},"gappy":[],"superseded":[]}',NULL,NULL);
CREATE TABLE review_rules (
	id TEXT NOT NULL, 
	entity_type TEXT, 
	conditions JSON NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_review_rules PRIMARY KEY (id)
);
CREATE TABLE source_samples (
	source_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	user_id TEXT NOT NULL, 
	markdown_excerpt TEXT NOT NULL, 
	html_excerpt TEXT NOT NULL, 
	sample_items JSON NOT NULL, 
	screenshot BLOB, 
	CONSTRAINT pk_source_samples PRIMARY KEY (source_id, version, user_id), 
	CONSTRAINT fk_source_samples_source_id FOREIGN KEY(source_id) REFERENCES sources (id)
);
INSERT INTO "source_samples" VALUES('source_1a2c305ff5d3a1cfd819e8d',1,'local','### [Orchard in fog, no. 1](http://127.0.0.1:00000/works/1)

Tomás Brel $137.50 2025-12-30

### [Viaduct after rain, no. 2](http://127.0.0.1:00000/works/2)

Noor Hadid $175.00 2025-12-29

### [Lantern by night, no. 3](http://127.0.0.1:00000/works/3)

Åsa Lindqvist $212.50 2025-12-28

### [Meadow under snow, no. 4](http://127.0.0.1:00000/works/4)

Ines Varga $250.00 2025-12-27','<div class="card" style="height:90px"><h3><a href="/works/1">Orchard in fog, no. 1</a></h3><span class="artist">Tomás Brel</span> <span class="price">$137.50</span> <span class="date">2025-12-30</span></div><div class="card" style="height:90px"><h3><a href="/works/2">Viaduct after rain, no. 2</a></h3><span class="artist">Noor Hadid</span> <span class="price">$175.00</span> <span class="date">2025-12-29</span></div><div class="card" style="height:90px"><h3><a href="/works/3">Lantern by night, no.','[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}]',NULL);
CREATE TABLE source_versions (
	source_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	overrides JSON NOT NULL, 
	structure JSON NOT NULL, 
	validation JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_source_versions PRIMARY KEY (source_id, version), 
	CONSTRAINT fk_source_versions_source_id FOREIGN KEY(source_id) REFERENCES sources (id)
);
INSERT INTO "source_versions" VALUES('source_1a2c305ff5d3a1cfd819e8d',1,'{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null}','{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-29T18:17:59Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"multiple":false,"usual":true,"unique":true},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"multiple":false,"usual":true,"unique":false}],"items_per_page":4,"ai_detected":false}}','{"status":"validated","test_runs":1,"success_rate":1.0,"last_validated":"2026-12-29T18:18:00Z","issues":[]}','2026-12-29 18:17:59.901595');
CREATE TABLE sources (
	id TEXT NOT NULL, 
	canonical_hash TEXT NOT NULL, 
	canonical_url TEXT NOT NULL, 
	url TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	total_scrapes INTEGER NOT NULL, 
	total_pages BIGINT NOT NULL, 
	total_items BIGINT NOT NULL, 
	last_used DATETIME, 
	created_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_sources PRIMARY KEY (id), 
	CONSTRAINT uq_sources_canonical_hash UNIQUE (canonical_hash)
);
INSERT INTO "sources" VALUES('source_1a2c305ff5d3a1cfd819e8d','0358aeedc8f17a02f8ea1d03b01ac205c8653ffbf507b013cc22c648987fcc33','http://127.0.0.1:00000/list','http://127.0.0.1:00000/list',1,1,2,8,'2026-12-29 18:18:00.520772','local','2026-12-29 18:17:59.901595','2026-12-29 18:17:59.901595');
CREATE TABLE tokens (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	label TEXT, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT pk_tokens PRIMARY KEY (id), 
	CONSTRAINT uq_tokens_secret_hash UNIQUE (secret_hash)
);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	process TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (id)
);
CREATE INDEX ix_jobs_status ON jobs (status);
CREATE INDEX ix_recipes_source_id ON recipes (source_id);
CREATE INDEX ix_datasets_recipe_id ON datasets (recipe_id);
CREATE INDEX ix_model_replies_created_at ON model_replies (created_at);
CREATE INDEX ix_model_calls_job_id ON model_calls (job_id);
CREATE INDEX ix_model_calls_created_at ON model_calls (created_at);
CREATE INDEX ix_discovered_urls_job_id_status_priority_position ON discovered_urls (job_id, status, priority, position);
CREATE INDEX ix_discovered_urls_page_hash ON discovered_urls (page_hash);
CREATE INDEX ix_entities_entity_type_review_status ON entities (entity_type, review_status);
CREATE INDEX ix_entities_golden_id ON entities (golden_id);
CREATE INDEX ix_entities_group_id ON entities (group_id);
CREATE INDEX ix_entities_origin_hash_entity_type ON entities (origin_hash, entity_type);
CREATE INDEX ix_observations_entity_id ON observations (entity_id);
CREATE INDEX ix_job_entities_entity_id ON job_entities (entity_id);
CREATE INDEX ix_entity_links_entity_type_curator_decision_similarity_score ON entity_links (entity_type, curator_decision, similarity_score);
CREATE INDEX ix_entity_links_source_b_id ON entity_links (source_b_id);
CREATE INDEX ix_golden_records_anchor_id ON golden_records (anchor_id);
CREATE INDEX ix_golden_records_entity_type_status_sort_key ON golden_records (entity_type, status, sort_key);
CREATE INDEX ix_collect_sources_status ON collect_sources (status);
CREATE INDEX ix_collect_sources_added_at ON collect_sources (added_at);
CREATE INDEX ix_collect_sources_taken_by ON collect_sources (taken_by);
CREATE INDEX ix_classify_candidates_status ON classify_candidates (status);
CREATE INDEX ix_classify_candidates_added_at ON classify_candidates (added_at);
CREATE INDEX ix_classify_candidates_taken_by ON classify_candidates (taken_by);
CREATE INDEX ix_classify_candidates_collect_relevancy ON classify_candidates (collect_relevancy);
CREATE INDEX ix_collect_links_source_url ON collect_links (source_url);
CREATE INDEX ix_collect_links_ai_safety_relevancy ON collect_links (ai_safety_relevancy);
CREATE INDEX ix_collect_links_promoted_to_classify ON collect_links (promoted_to_classify);
CREATE INDEX ix_collect_links_best_relevancy ON collect_links (best_relevancy);
CREATE INDEX ix_collect_sightings_source_url ON collect_sightings (source_url);
CREATE INDEX ix_collect_sightings_first ON collect_sightings (resource_key, precedence);
CREATE INDEX ix_collect_sightings_best ON collect_sightings (resource_key, relevancy DESC, precedence);
CREATE INDEX ix_jobs_parent_id ON jobs (parent_id);
CREATE INDEX ix_job_log_job_id ON job_log (job_id);
CREATE VIEW extracted_artists AS SELECT id, page_url, json_extract(fields, '$.name') AS name, json_extract(fields, '$.bio') AS bio, json_extract(fields, '$.website') AS website, json_extract(fields, '$.socials') AS socials, json_extract(fields, '$.birth_year') AS birth_year, json_extract(fields, '$.death_year') AS death_year, json_extract(fields, '$.nationality') AS nationality, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'artists';
CREATE VIEW artist_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'artists';
CREATE VIEW golden_artists AS SELECT id AS entity_id, json_extract(fields, '$.name') AS name, json_extract(fields, '$.bio') AS bio, json_extract(fields, '$.website') AS website, json_extract(fields, '$.socials') AS socials, json_extract(fields, '$.birth_year') AS birth_year, json_extract(fields, '$.death_year') AS death_year, json_extract(fields, '$.nationality') AS nationality, source_count, updated_at FROM golden_records WHERE entity_type = 'artists' AND status = 'active';
CREATE VIEW extracted_galleries AS SELECT id, page_url, json_extract(fields, '$.name') AS name, json_extract(fields, '$.description') AS description, json_extract(fields, '$.address') AS address, json_extract(fields, '$.website') AS website, json_extract(fields, '$.phone') AS phone, json_extract(fields, '$.email') AS email, json_extract(fields, '$.socials') AS socials, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'galleries';
CREATE VIEW gallery_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'galleries';
CREATE VIEW golden_galleries AS SELECT id AS entity_id, json_extract(fields, '$.name') AS name, json_extract(fields, '$.description') AS description, json_extract(fields, '$.address') AS address, json_extract(fields, '$.website') AS website, json_extract(fields, '$.phone') AS phone, json_extract(fields, '$.email') AS email, json_extract(fields, '$.socials') AS socials, source_count, updated_at FROM golden_records WHERE entity_type = 'galleries' AND status = 'active';
CREATE VIEW extracted_events AS SELECT id, page_url, json_extract(fields, '$.title') AS title, json_extract(fields, '$.description') AS description, json_extract(fields, '$.venue_name') AS venue_name, json_extract(fields, '$.start_ts') AS start_ts, json_extract(fields, '$.end_ts') AS end_ts, json_extract(fields, '$.doors_ts') AS doors_ts, json_extract(fields, '$.timezone') AS timezone, json_extract(fields, '$.url') AS url, json_extract(fields, '$.participants') AS participants, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'events';
CREATE VIEW event_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'events';
CREATE VIEW golden_events AS SELECT id AS entity_id, json_extract(fields, '$.title') AS title, json_extract(fields, '$.description') AS description, json_extract(fields, '$.venue_name') AS venue_name, json_extract(fields, '$.start_ts') AS start_ts, json_extract(fields, '$.end_ts') AS end_ts, json_extract(fields, '$.doors_ts') AS doors_ts, json_extract(fields, '$.timezone') AS timezone, json_extract(fields, '$.url') AS url, json_extract(fields, '$.participants') AS participants, json_extract(fields, '$.venue_name') AS venue_text, source_count, updated_at FROM golden_records WHERE entity_type = 'events' AND status = 'active';
DELETE FROM "sqlite_sequence";
COMMIT;
