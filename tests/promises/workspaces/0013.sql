BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0013');
CREATE TABLE audit_changes (
	action_id INTEGER NOT NULL, 
	batch INTEGER NOT NULL, 
	changes JSON NOT NULL, 
	CONSTRAINT pk_audit_changes PRIMARY KEY (action_id, batch), 
	CONSTRAINT fk_audit_changes_action_id FOREIGN KEY(action_id) REFERENCES audit_log (id)
);
INSERT INTO "audit_changes" VALUES(2,0,'{"entities":{"ent_1a2cb88c74c4e2173e53789":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"rule_1a2cb88c8b03efaa0dfc2e5"],"auto_reviewed":[false,true]},"ent_1a2cb88c7544672777883e4":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"rule_1a2cb88c8b03efaa0dfc2e5"],"auto_reviewed":[false,true]},"ent_1a2cb88c75c40be6928114b":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"rule_1a2cb88c8b03efaa0dfc2e5"],"auto_reviewed":[false,true]}}}');
INSERT INTO "audit_changes" VALUES(3,0,'{"entities":{"ent_1a2cb88c74470d5e72e5b66":{"edits":[{},{"birth_year":1971}]}}}');
INSERT INTO "audit_changes" VALUES(4,0,'{"entities":{"ent_1a2cb88c75b0abbedaf4545":{"review_status":["pending_review","rejected"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"local"]}}}');
INSERT INTO "audit_changes" VALUES(5,0,'{"entities":{"ent_1a2cb88c74470d5e72e5b66":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"local"]},"ent_1a2cb88c75339d08b78b62d":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"local"]},"ent_1a2cb88c8a755844a36b8ca":{"review_status":["pending_review","approved"],"reviewed_at":[null,"2026-12-31T09:57:48Z"],"reviewed_by":[null,"local"]}}}');
INSERT INTO "audit_changes" VALUES(6,0,'{"entity_links":{"link_1a2cb88cc6f371f1d6f8c1c":{"curator_decision":["pending","merged"],"decided_by":[null,"local"],"decided_at":[null,"2026-12-31T09:57:50Z"],"committed":[false,true]}}}');
CREATE TABLE audit_entities (
	entity_id TEXT NOT NULL, 
	action_id INTEGER NOT NULL, 
	CONSTRAINT pk_audit_entities PRIMARY KEY (entity_id, action_id), 
	CONSTRAINT fk_audit_entities_entity_id FOREIGN KEY(entity_id) REFERENCES entities (id), 
	CONSTRAINT fk_audit_entities_action_id FOREIGN KEY(action_id) REFERENCES audit_log (id)
);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c74c4e2173e53789',2);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c7544672777883e4',2);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c75c40be6928114b',2);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c74470d5e72e5b66',3);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c75b0abbedaf4545',4);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c74470d5e72e5b66',5);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c75339d08b78b62d',5);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c8a755844a36b8ca',5);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c74470d5e72e5b66',6);
INSERT INTO "audit_entities" VALUES('ent_1a2cb88c75339d08b78b62d',6);
CREATE TABLE audit_log (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	action TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	automatic BOOLEAN NOT NULL, 
	summary TEXT NOT NULL, 
	note TEXT, 
	undone_by INTEGER, 
	at DATETIME NOT NULL, 
	complete BOOLEAN DEFAULT 1 NOT NULL, 
	undoes INTEGER
);
INSERT INTO "audit_log" VALUES(1,'add_rule','local',0,'Added the rule rule_1a2cb88c8b03efaa0dfc2e5: {''min_confidence'': 0.5, ''methods'': [], ''having'': []}.',NULL,NULL,'2026-12-31 09:57:48.848693',1,NULL);
INSERT INTO "audit_log" VALUES(2,'approve','rule_1a2cb88c8b03efaa0dfc2e5',1,'Approved 3 events.',NULL,NULL,'2026-12-31 09:57:48.855573',1,NULL);
INSERT INTO "audit_log" VALUES(3,'edit','local',0,'Edited birth_year of the artist ''Ines Varga''.',NULL,NULL,'2026-12-31 09:57:48.876198',1,NULL);
INSERT INTO "audit_log" VALUES(4,'reject','local',0,'Rejected the artist ''Jo Ng''.','A critic',NULL,'2026-12-31 09:57:48.897610',1,NULL);
INSERT INTO "audit_log" VALUES(5,'approve','local',0,'Approved 2 artists and 1 book.',NULL,NULL,'2026-12-31 09:57:48.906863',1,NULL);
INSERT INTO "audit_log" VALUES(6,'merge','local',0,'Merged and published 1 pair.',NULL,NULL,'2026-12-31 09:57:50.351378',1,NULL);
INSERT INTO "audit_log" VALUES(7,'set_votes','local',0,'A merge now needs 2 votes, not 1.',NULL,NULL,'2026-12-31 09:57:50.369012',1,NULL);
INSERT INTO "audit_log" VALUES(8,'set_votes','local',0,'A merge now needs 1 vote, not 2.',NULL,NULL,'2026-12-31 09:57:50.373727',1,NULL);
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
	page_status TEXT, 
	page_shape JSON, 
	source_url TEXT, 
	collect_relevancy DOUBLE, 
	work_key TEXT, 
	CONSTRAINT pk_classify_candidates PRIMARY KEY (url), 
	CONSTRAINT known_status CHECK (status IN ('new', 'scrape_error', 'classify_error', 'done')), 
	CONSTRAINT uq_classify_candidates_resource_key UNIQUE (resource_key)
);
INSERT INTO "classify_candidates" VALUES('http://127.0.0.1:00000/437747','done','Newsletters','2026-12-31T09:57:47.168710Z','2026-12-31T09:57:47.762548Z','{"title":"How to treat varroa mites in a honey bee colony","authors":[],"date":null,"kind":"web_page","summary":"How to treat varroa mites in a honey bee colony, step by step.","relevance":0.9827,"categories":[]}',NULL,'{"tokens_before":61,"tokens_after":59,"tokens_saved":2,"reduction_pct":3.3}','c2cf1b9296442fa3594207934ea846c5',NULL,NULL,'3a09d1a1f116929b',NULL,'{"title":"How to treat varroa mites in a honey bee colony","headings":["How to treat varroa mites in a honey bee colony"],"has_end_tag":true,"has_data":false,"text":"How to treat varroa mites in a honey bee colony How to treat varroa mites in a honey bee colony, step by step."}','http://127.0.0.1:00000/hub',0.9846,'c2cf1b9296442fa3594207934ea846c5');
INSERT INTO "classify_candidates" VALUES('http://127.0.0.1:00000/343937','done','Newsletters','2026-12-31T09:57:47.168710Z','2026-12-31T09:57:47.791322Z','{"title":"Building a top-bar beehive from cedar","authors":[],"date":null,"kind":"web_page","summary":"Building a top-bar beehive from cedar, step by step.","relevance":0.8825,"categories":[]}',NULL,'{"tokens_before":53,"tokens_after":51,"tokens_saved":2,"reduction_pct":3.8}','ec386afa6368af9d3f80296e088ce57b',NULL,NULL,'3a09d1a1f116929b',NULL,'{"title":"Building a top-bar beehive from cedar","headings":["Building a top-bar beehive from cedar"],"has_end_tag":true,"has_data":false,"text":"Building a top-bar beehive from cedar Building a top-bar beehive from cedar, step by step."}','http://127.0.0.1:00000/hub',0.7867,'ec386afa6368af9d3f80296e088ce57b');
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
INSERT INTO "collect_links" VALUES('http://127.0.0.1:00000/437747','http://127.0.0.1:00000/hub','How to treat varroa mites in a honey bee colony','How to treat varroa mites in a honey bee colony',0.9846,'2026-12-31T09:57:47.135704Z',1,'c2cf1b9296442fa3594207934ea846c5',0.9846,1);
INSERT INTO "collect_links" VALUES('http://127.0.0.1:00000/421844','http://127.0.0.1:00000/hub','The central bank raises interest rates again','The central bank raises interest rates again',0.0006,'2026-12-31T09:57:47.135704Z',0,'c9ffc36ce49bca96e3b2ddf50b5bba4d',0.0006,1);
INSERT INTO "collect_links" VALUES('http://127.0.0.1:00000/343937','http://127.0.0.1:00000/hub','Building a top-bar beehive from cedar','Building a top-bar beehive from cedar',0.7867,'2026-12-31T09:57:47.135704Z',1,'ec386afa6368af9d3f80296e088ce57b',0.7867,1);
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
INSERT INTO "collect_sightings" VALUES('c2cf1b9296442fa3594207934ea846c5','http://127.0.0.1:00000/hub','http://127.0.0.1:00000/437747','How to treat varroa mites in a honey bee colony','How to treat varroa mites in a honey bee colony',0.9846,'2026-12-31T09:57:47.135704Z','job_1a2cb88bbe96b934f1d9173 2026-12-31T09:57:45.563451Z');
INSERT INTO "collect_sightings" VALUES('ec386afa6368af9d3f80296e088ce57b','http://127.0.0.1:00000/hub','http://127.0.0.1:00000/343937','Building a top-bar beehive from cedar','Building a top-bar beehive from cedar',0.7867,'2026-12-31T09:57:47.135704Z','job_1a2cb88bbe96b934f1d9173 2026-12-31T09:57:45.563451Z');
INSERT INTO "collect_sightings" VALUES('c9ffc36ce49bca96e3b2ddf50b5bba4d','http://127.0.0.1:00000/hub','http://127.0.0.1:00000/421844','The central bank raises interest rates again','The central bank raises interest rates again',0.0006,'2026-12-31T09:57:47.135704Z','job_1a2cb88bbe96b934f1d9173 2026-12-31T09:57:45.563451Z');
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
	page_status TEXT, 
	page_shape JSON, 
	CONSTRAINT pk_collect_sources PRIMARY KEY (url), 
	CONSTRAINT known_status CHECK (status IN ('new', 'scrape_error', 'extract_error', 'done')), 
	CONSTRAINT uq_collect_sources_resource_key UNIQUE (resource_key)
);
INSERT INTO "collect_sources" VALUES('http://127.0.0.1:00000/hub','done','Newsletters','2026-12-31T09:57:45.563451Z','2026-12-31T09:57:47.129143Z','{"title":"Links","kind":"resource_list","collection_quality_score":0.23,"comments":"This is a list of resources with 3 links. Of those, 2 scored 0.3 or more for the topic. Links go most often to 127.0.0.1 (3)."}',NULL,'{"tokens_before":83,"tokens_after":83,"tokens_saved":0,"reduction_pct":0.0}','ff18bbe5fc47dc9b888545da82d05a07',1,NULL,'3a09d1a1f116929b',NULL,'{"title":"Links","headings":[],"has_end_tag":false,"has_data":false,"text":"How to treat varroa mites in a honey bee colony Building a top-bar beehive from cedar The central bank raises interest rates again"}');
INSERT INTO "collect_sources" VALUES('http://127.0.0.1:00000/gone','scrape_error','Newsletters','2026-12-31T09:57:45.563452Z','2026-12-31T09:57:47.058392Z',NULL,'HTTP 404 Not Found',NULL,'3a5f1decbd8fd648ba6f85290ffa69a7',1,NULL,NULL,NULL,NULL);
CREATE TABLE collect_state (
	id TEXT NOT NULL, 
	topic TEXT, 
	taxonomy JSON, 
	dataset_id TEXT, 
	CONSTRAINT pk_collect_state PRIMARY KEY (id)
);
INSERT INTO "collect_state" VALUES('workspace','Beekeeping: hives, honey bees, their diseases and the harvest of honey.',NULL,'dataset_1a2cb88c277440752c6d96b');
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
	private BOOLEAN DEFAULT 0 NOT NULL, 
	shared BOOLEAN DEFAULT 1 NOT NULL, 
	CONSTRAINT pk_crawl_jobs PRIMARY KEY (id)
);
INSERT INTO "crawl_jobs" VALUES('job_1a2cb88c4d2195962fbde51','local','crawl','http://127.0.0.1:00000/venue','completed',100,NULL,0,'2026-12-31 09:57:47.858554',0,1);
INSERT INTO "crawl_jobs" VALUES('job_1a2cb88c8a12be973c3d9ae','local','file','file:///data/books.csv','completed',NULL,NULL,NULL,'2026-12-31 09:57:48.828645',0,1);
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
	completed_at DATETIME, 
	revision INTEGER DEFAULT '0' NOT NULL, 
	embedded_revision INTEGER, 
	CONSTRAINT pk_datasets PRIMARY KEY (id), 
	CONSTRAINT fk_datasets_recipe_id FOREIGN KEY(recipe_id) REFERENCES recipes (id)
);
INSERT INTO "datasets" VALUES('dataset_1a2cb88a08a375f176aa8cd','recipe_1a2cb88a0801b4f2bf5c438','local','complete','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',8,2,2,0,848,1583,'no_next_link','[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-31 09:57:38.570248','2026-12-31 09:57:38.619735',1,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2cb88a0f35be8998d1115','recipe_1a2cb88a0801b4f2bf5c438','local','complete','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',8,2,2,0,77,1583,'no_next_link','[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-31 09:57:38.675773','2026-12-31 09:57:38.752330',1,1);
INSERT INTO "datasets" VALUES('dataset_1a2cb88b8241c1df8f1fea3','recipe_1a2cb88b82352c145ced50f','local','complete','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',4,1,1,0,5840,794,'page_limit','[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-31 09:57:44.612681','2026-12-31 09:57:44.640870',1,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2cb88c277440752c6d96b',NULL,'local','complete','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"relevance","type":"number"},{"name":"authors","type":"string","multiple":true},{"name":"date","type":"date"},{"name":"kind","type":"string"},{"name":"summary","type":"string"},{"name":"categories","type":"string","multiple":true},{"name":"context","type":"string"},{"name":"found_on","type":"url"},{"name":"source","type":"string"},{"name":"mentions","type":"number"},{"name":"error","type":"string"}]',2,1,0,1,0,868,'none_left','[]','{"source_url":"","scraper_version":"0.1.0","name":"collected","about":"Topic: Beekeeping: hives, honey bees, their diseases and the harvest of honey."}','2026-12-31 09:57:47.255636','2026-12-31 09:57:47.826355',4,NULL);
INSERT INTO "datasets" VALUES('dataset_1a2cb88cf2a2e03b9e2953c','recipe_1a2cb88cf282ef8414998f3','local','in_progress','[{"name":"title","type":"string"},{"name":"link","type":"url"},{"name":"artist","type":"string"},{"name":"price","type":"number"},{"name":"currency","type":"currency"},{"name":"date","type":"date"}]',0,0,0,0,0,0,NULL,'[]','{"source_url":"http://127.0.0.1:00000/list","scraper_version":"0.1.0"}','2026-12-31 09:57:50.506514',NULL,0,NULL);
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
INSERT INTO "discovered_urls" VALUES('job_1a2cb88c4d2195962fbde51','0a95b1a6f75ba440f8637e1f55ba07c2','http://127.0.0.1:00000/venue','fetched',1,0,0.0,1,NULL,NULL,'0a95b1a6f75ba440f8637e1f55ba07c2');
INSERT INTO "discovered_urls" VALUES('job_1a2cb88c4d2195962fbde51','a5d22f4bc4e6d5cc3fddd9e8b6db3ef2','http://127.0.0.1:00000/1','fetched',1,1,1.0,2,'http://127.0.0.1:00000/venue',NULL,'a5d22f4bc4e6d5cc3fddd9e8b6db3ef2');
INSERT INTO "discovered_urls" VALUES('job_1a2cb88c4d2195962fbde51','e58391fd723d8e66695dd2df58c05daa','http://127.0.0.1:00000/2','fetched',1,1,1.0,3,'http://127.0.0.1:00000/venue',NULL,'e58391fd723d8e66695dd2df58c05daa');
INSERT INTO "discovered_urls" VALUES('job_1a2cb88c4d2195962fbde51','a4a0816739293fb89bf3786f0e6e994b','http://127.0.0.1:00000/3','fetched',1,1,1.0,4,'http://127.0.0.1:00000/venue',NULL,'a4a0816739293fb89bf3786f0e6e994b');
INSERT INTO "discovered_urls" VALUES('job_1a2cb88c4d2195962fbde51','3a5f1decbd8fd648ba6f85290ffa69a7','http://127.0.0.1:00000/gone','failed',1,1,1.0,5,'http://127.0.0.1:00000/venue','HTTP 404 Not Found.',NULL);
CREATE TABLE embeddings (
	model TEXT NOT NULL, 
	text_hash TEXT NOT NULL, 
	vector BLOB NOT NULL, 
	CONSTRAINT pk_embeddings PRIMARY KEY (model, text_hash)
);
INSERT INTO "embeddings" VALUES('Xenova/all-MiniLM-L6-v2','06742c955fa136daa808d3f503782dbe',X'363E50BC35C70EBDDDC5A93CB13C6CBB5204813D7211083D5CFF1D3E705CB8BD76AD12BB0AA40BBDC868F53CF4A174BD890FBCBCAF6AE53C348142BDA07B803DEA86DA3C305D00BDD87CA73D5BC3D8BD892DCABCC95C883C190C96BDE3F5363D86BBC6BCBF66603DFC49B93B446A1BBD3A66BCBD985CA3BD17DDF53C3317ED3D83B0913DEF02483CA434C93C358E04BD436BABBC5009ACBD40956F3C5B9E7E3D4E6AABBD0F137E3D410E82BD174514BDBC376FBD50538FBD4D00063DBBFA51BCEE89173D8764793DA38147BB92F1D73C23CC4E3CD1B10CBE1CBF813A9286823D604EA0BC6CF9053D4DCCDB3C83C2F3BCB375A43D7DD035BD2FAFFBBC3715023D18574A3D8D5DCC3C23181CBEF42634BB7B5CDFBAF72EC7BD051DC33952FEADBCB4DA27BDA714C0BC8D62C43C9FDA183D3A12C2BC5540E1BCD7E865BDF32647BD7A6E0A3DAB0DC1BCC2418ABC061A5F3C67900DBD2003C23CC778CD3C685A5D3C9081B13CDDAFC9BC3749083D9D9BE5BC6C5DC8BD6197D43D1D892B3C2CB20F3DFE0E213CDD1986BDEC939ABD090DCD3D64A00E3CA9019B3C06843ABC3516D7BCD6B0753CA5F389BC8D8A11BC3FD940BCA84B343CD1E50CBDFDC700BDE558DEBBAC0A973BC194E63C1F34B3380F09A0BD07C04D3D4080143D02BD873CBFA2013DAD769A3D8EDC0C3D8AC222BD1166523DE9248BBC880BBB3CB5F046BA84D72289CAAD003D27E4A3BC0713AA3D313BF33DC437F03DA6BC7BBD71DE793CC2970BBDDA8D0BBEE4B4EABC02E0C8BC27B915BD0C5B86BD02BAB0BD11ED8D3D2F06F63B05EAB4BDE72BECBA2DD63F3CFDC92CBD6AF590BDBC38D43CE02DE9BD40A006BDFDAD90BD3C59743D66FD063D7E1F82BD83CE223E5C66253D289E8D3D0068B23DB09A7B3D5451783DAD68C23CECDB0B3DCD2F57BDFCAA46BD236A3DBDADC651BC0D8F5BBD736BA23D870F093B6A79F6BC165C65BD734F95BD597B35BDEB8FBC3D2A991A3DA0A2D7BCBC10A6BC1A9FA33DC49B393CB27BEBBC80424D3CA982E1BCB122863D0443433D8F30A33D220059BC6F9403BAC28F383DA55AEBBBB00A46BD887C753B4898F2BCA6FC88BDFD0F01BDBBB2B43C9335E8BCA3C50ABDC23ADCBCBD47463D84F86A3CAFE4C13C878CD3BCE33F30BDDF87623DC81F09BE37934F3D7AEBA8BD446597BC13FC1F3DA8F375BCFD47E5BC442A65BDE497443C8E92DE3BAA8C50BD6672973D056F9FBD6E4D8C3D2739563D2750C6BC3897363C383AFD078DD297BC43E039BD4C23CCBA3D8D15BC0118223D7982A2BBC1354FBC4F371D3CC2A24A3DE2140ABC2D820B3D961D903D02DB82BCE263E13B4FD219BC62F6B63D31E0ED3D9F6ACDBC51498CBD024FF1BAF6B02E3A66FF97BB3A933CBD4E5031BD9BF15FBD3F9F1C3D69DC843DE047073ECC7B60BD5B8B9ABDA80B9D395E14323B8364583CACD1023DB45426BB733E9C3D55E914BC96398CBDF76AC3BDC185963C5D449ABC049B86BD27F23DBDD3B6F83D571D8A3D5D3282BD3E17423BFFE1CC3C22FD063D5DC1E0BA6441D6BC6D13913D55FA61BD1B712D3DD8F9D73D0BBCB2BCDD34253D121CCE3CA33D28BC68C714BB4E712CBDD5544A3D299A95BD3FBDE13B07673A3D108F923CD920BEBDC727603D70432CBD6C07A0BCD5F561BBF37C0BBC1DD5353C975F10BD550210BD83AB093DA3F7E03C6FCFB53D35353CBD7AE0A1BC63A496BDD789E1BB76594CBC30C8A63D0C46E43DE55452BD6A816ABB08E9C8BDF6CF5CBB4BFD8D3D24A7F3B90206CDBC8BF8E73CC38168BDA6DC1BBD8CD893B2F15D87BD857D33BBCC0C4ABD59003ABD15AA8B3D329A113DFDAFA53DB6DC893D6CD123BD2215483D7BB9CABD1B6E97BC3F4ED53CE872473D3C4DD93DAB4092BB369AEA3BF6B11EBCF89900BD95D761BBF2B8973CD99B1D3DFFD0C83C09EA4E3CFA3208BA67177D3C142D783DBC2998BDD9062F3D0EA8583DA6D3FB3B437F633DCD1E373D258EEC3BDAC0373D2A4B733C88A9F5BC0D937F3DADF470BDC80A82BDABA914BD03CFEBBBB0F6E1BCE4458CBD2D6D8E3CDD2F8B3D22079B3B31A84FBA7D2CE9BC56F2EA3C20F5AFBBBDCA4CBBBE3F2C3DF776083DBAFC183DD59DA2BCF9A20E3D76A877BD337020BC05B63DBD1B0D97BC856289BB9E740ABC8BD34B3D');
INSERT INTO "embeddings" VALUES('Xenova/all-MiniLM-L6-v2','1067edec7b5df7f7d98c53d591bb5f6f',X'DDE47ABC9CFEBE3DD01DF43CABD9303CB6AD25BDEA2997BABA5C7D3D36EF44BD620D133D0BE403BDA6134BBDE91BD2BD19B18E3C2EE3CEBC4F7B18BD7D0877BC30A7F4BC3CE435BD9EE1C2BC07DFDABC5ACF4C3DA69EA1BA7084D93CA982EA3BAF4F883D190D023D1742543DC6C207BDD8FA38BC9EA611BEFFB832BD39DFCF3CB3FB8DBD99E112BDF1A1CEBB769F483DCF9F443CAB9545BC479A6B3CD495EF3D4F347DBC1CB694BDD3C246BD9546733CBDE0EABCFF3D06BD159FE23CE6776DBD586D60BC014808B82AA9CB3C42AF20BD68E1813DE27428BDB695B33CCBCE7C3C335BC9BD529D90BDFF81EA3DCBBC803CD408E53D68104E3D0C0C87BD37EDEB3C837D243D7BA58BBC616B98BD404882BD6EA209BD6CB162BDF35E793CF37635BD3EE8083D83E710BDBCF652BBD5CA8FBB5717293D6CB02DBDDDE2C4BCB570A0BDF405243C48419E3C0C1E74BD8559BF3CEB54013B3B8DF23BA16AE03CF93BD63C3BCDD63D85539FBC75DC033D63D8693CF06BE2BD7E02623D931FF63C5818443D0254ECBC6A0B703D67D7A2BDC25EB73DBB2CA93D053EAF3D234CE136CF23393D64A3A93B09E9AFBC39CD41BD07746E3DC85361BD08575CBD9377EA3BC8C510398ACB0FBCAFC326BDDBAEE53C0702C6BC1F06633C3CD042BD2FE776BD7B110CBD8224C03DB4F2EB3C6C090DBDA0D6563C43BA94BDB2B40B3EC7E7113DEAC6CD884B8F963C769A2ABC30DE47BAE2244D3C85715D3C5B4AC1BD819C69BD9A9BD73BF5EF96BD12FD1FBD6913513C2B88C43C9D3834BD846E0ABE4375A23DC01D233DCAFF4B3D9BEE2EBD8CF8A43C2F1F6EBD5BC88BBC5325003CD32C9DBDCCD0B93C0AFD79BD5197AE3CBC01DB3DAE107CBDAC87ABBC6760083DA0926C3DDC8302BC422BDE3D76029C3D027B3EBCCDE3373D0E45AC3C7698D3BBBE4B17BD7F20E2BDAD47D8BB9DD8BC3C6F1C67BC92E6283CD2492DBD498F3FBD35A80C3CC8AFE33D4904E53D6B14B5BC0A4BB4BC70FBF33DCBBD91BD6A8E4A3DC76C863C3D3ACD3C3183313DEB73523D6888E3BB7560403D4CA32EBDD092B83D6AAD493C14703B3DA5EEFD3A206DA5BD8E1D6BBC4EEE2CBD8320F53CA3E081BDE2B947BD432B193C66442E3DA129803CC32059BC2542CBBCDAAE0A3D8624A73CE941C4BC7A3BC83D6A5FD53CE1B1A4BC129D0D3D5167153D217DE4BCDDD292BC4347823D05FF94BC66F6F1BCA2E9143D55A471BD312D2B3C305F8F3D60DDADBD9CF53CBDA9FED208FD599A3D419207BDB2607BBD2091B73DED50373D4CDC443DA9BEFCBBEBF68CBDBC4B94BDEDDB343D7A3E323DF809663DD8EF413D8509D4BBC617773D6212FABBC004DA3D6A99203CA9D38BBD1169BDBBD7300C3D550B5D3D45544DBDA3F115BAFB3D57BCD574803DC1CE533D5A079D3D371303BE13FE73BD8BE0ECBB71BC4FBDDE1F293D3EF2913BDC0387BD86A1393C185AD63D5F0A8B3C660134BD2160903B310FDC3C3D88B93C1079BEBCDB2F303DDA054EBDD2A12DBD6D61793B999D273CB1731F3D5167E8BC1E74A83DD9D9143DB8A556BC79530BBD8616FB3C65E4423DEB8BF1BC89A9B3BC517B45BCF861DD3CE55593BB3C4FAB3D2030C23C7F8C903CBE419D3D3B1610BD32A1B2BD2549D73DA7C2BABD01051EBD0CEB1CBD2D0F94BC4FAE883D3DE064BD619BA93CC5B8B03C5F6C8CBC45B8953D151F103C8690E9BCBD101ABDBD4829BDB0A1DBBCDB14D839C59C913D6C3479BD5CCBC03C48130E3D8297C23D39877B3D2F3CD7BCD1242ABDA45056BD552F1ABDF456CC3CCD9B90B2111EC53CEDA0453CFA435EBD68863BBB714C463D553D013B3383A23DD7945EBCE898183C4A3C863D70B59DBC96492A3D070791BA6F7F823CB5E43D3C0F715EBC70E739BCE6841DBD9D2E1EBD593D6FBDB3B8D03C58AD8B3C90A7303DA3DCC9BC5E9A6E3D6A782F3DCDEA503C5D0EB03D580BDC3C1CB0733CCFCDFF3C8B72B83BD67D87BC481514BD156D103D77DFC23D7B691ABD4CD3AE3DF5FE64BD8063993D6DB8F3BDB084CCBD890B963BB618AC3C821FD6BD683C5E3D215FBCBD9A219D3C6C2E8A3C46A2B1BD577FB5BD424487BD156D7E3D26734DBB752A393B05F62A3D73C83F3DE49B9BBDEC8927BD07E008BD38F1083D6E5E91BD6E8EBFBD7A6B0E3D');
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
INSERT INTO "entities" VALUES('ent_1a2cb88c74470d5e72e5b66','artists','f7e7acbc38e32d848ca43a938d28d739',NULL,'344d243950d0d2879a9fad7f6008001c','2.1','obs_1a2cb88c74470d617bdf0be','http://127.0.0.1:00000/1','{"name":"Ines Varga"}','{"birth_year":1971}','{"name":"Ines Varga","birth_year":1971}','approved','2026-12-31 09:57:48.906863','local',0,0,NULL,NULL,'ent_1a2cb88c74470d5e72e5b66','gold_1a2cb88c8f17b2b7e546783','fc323a4fc1ff0c54','a1ad9951118292a8965fa10f86db16ab','2026-12-31 09:57:48.484442','2026-12-31 09:57:48.876198');
INSERT INTO "entities" VALUES('ent_1a2cb88c74c4e2173e53789','events','f7e7acbc38e32d848ca43a938d28d739',NULL,'bb916aee79b41a5dd3b18970af6006f2','2.1','obs_1a2cb88c74c4e21d330076d','http://127.0.0.1:00000/1','{"title":"Night 1","start_ts":"2031-03-01","participants":["Ines Varga"],"status":"scheduled"}','{}','{"title":"Night 1","start_ts":"2031-03-01","participants":["Ines Varga"],"status":"scheduled"}','approved','2026-12-31 09:57:48.855573','rule_1a2cb88c8b03efaa0dfc2e5',1,0,NULL,NULL,'ent_1a2cb88c74c4e2173e53789','gold_1a2cb88c8c43b2976d47475','b0c6c9377afb5bfc','75e4d81f7b55ede579101019b6c97fd1','2026-12-31 09:57:48.492492','2026-12-31 09:57:48.492492');
INSERT INTO "entities" VALUES('ent_1a2cb88c75339d08b78b62d','artists','eb91712fde78906cd54b2b54fb2a55a6',NULL,'7e36c02a378880768d12ecad8b112cec','2.1','obs_1a2cb88c75339d0d5fa17c5','http://127.0.0.1:00000/2','{"name":"Varga, Ines"}','{}','{"name":"Varga, Ines"}','approved','2026-12-31 09:57:48.906863','local',0,0,NULL,NULL,'ent_1a2cb88c74470d5e72e5b66','gold_1a2cb88c8f17b2b7e546783','f00e99690bd711f7','7419da72ebca181a032481443ef7a0b8','2026-12-31 09:57:48.499133','2026-12-31 09:57:48.499133');
INSERT INTO "entities" VALUES('ent_1a2cb88c7544672777883e4','events','eb91712fde78906cd54b2b54fb2a55a6',NULL,'edcebc334e0d0be53744b74198867da0','2.1','obs_1a2cb88c7547399c2e8e1fd','http://127.0.0.1:00000/2','{"title":"Night 2","start_ts":"2031-03-02","participants":["Varga, Ines"],"status":"scheduled"}','{}','{"title":"Night 2","start_ts":"2031-03-02","participants":["Varga, Ines"],"status":"scheduled"}','approved','2026-12-31 09:57:48.855573','rule_1a2cb88c8b03efaa0dfc2e5',1,0,NULL,NULL,'ent_1a2cb88c7544672777883e4','gold_1a2cb88c8c4586a9d2d335e','4cb5b57b57128f06','e59c63aa64ddc17703486c153a5e29da','2026-12-31 09:57:48.500845','2026-12-31 09:57:48.500845');
INSERT INTO "entities" VALUES('ent_1a2cb88c75b0abbedaf4545','artists','12b8e714f9559af6bfa29efae8e000a2',NULL,'8956d87950c224c0cfddbcf0972bb0b6','2.1','obs_1a2cb88c75b5648575fa472','http://127.0.0.1:00000/3','{"name":"Jo Ng"}','{}','{"name":"Jo Ng"}','rejected','2026-12-31 09:57:48.897610','local',0,0,NULL,NULL,'ent_1a2cb88c75b0abbedaf4545',NULL,NULL,NULL,'2026-12-31 09:57:48.507370','2026-12-31 09:57:48.507370');
INSERT INTO "entities" VALUES('ent_1a2cb88c75c40be6928114b','events','12b8e714f9559af6bfa29efae8e000a2',NULL,'11cc909c26668e75ba9758ef2464e4f7','2.1','obs_1a2cb88c75c40bf3bab1308','http://127.0.0.1:00000/3','{"title":"Night 3","start_ts":"2031-03-03","participants":["Jo Ng"],"status":"scheduled"}','{}','{"title":"Night 3","start_ts":"2031-03-03","participants":["Jo Ng"],"status":"scheduled"}','approved','2026-12-31 09:57:48.855573','rule_1a2cb88c8b03efaa0dfc2e5',1,0,NULL,NULL,'ent_1a2cb88c75c40be6928114b','gold_1a2cb88c8c46dcbf7786e9a','20f74e3cb3e950bb','e3687e0ea6ead1cab9c165639f8c6f06','2026-12-31 09:57:48.508952','2026-12-31 09:57:48.508952');
INSERT INTO "entities" VALUES('ent_1a2cb88c8a755844a36b8ca','books','1323e10e1fa29effdba265dc94ebb956',NULL,'8f9ef966af7a2e1a04b57c209c7e6843','2.1','obs_1a2cb88c8a8739481eb961a','file:///data/books.csv','{"title":"Salt Lines","price":12.5}','{}','{"title":"Salt Lines","price":12.5}','approved','2026-12-31 09:57:48.906863','local',0,0,NULL,NULL,'ent_1a2cb88c8a755844a36b8ca','gold_1a2cb88c8f17b2ca4caaad9','cbb60f9dfccebd0d','8735c5618a85f4ac2d290713a9bc7972','2026-12-31 09:57:48.839964','2026-12-31 09:57:48.839964');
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
	created_at DATETIME NOT NULL, 
	votes JSON, 
	CONSTRAINT pk_entity_links PRIMARY KEY (link_id), 
	CONSTRAINT uq_entity_links_source_a_id_source_b_id UNIQUE (source_a_id, source_b_id), 
	CONSTRAINT fk_entity_links_source_a_id FOREIGN KEY(source_a_id) REFERENCES entities (id), 
	CONSTRAINT fk_entity_links_source_b_id FOREIGN KEY(source_b_id) REFERENCES entities (id)
);
INSERT INTO "entity_links" VALUES('link_1a2cb88cc6f371f1d6f8c1c','artists','ent_1a2cb88c74470d5e72e5b66','ent_1a2cb88c75339d08b78b62d',0.9575,'["name in another order","similar meaning"]','merged',NULL,'local','2026-12-31 09:57:50.351378',0,1,0,'2026-12-31 09:57:49.807290',NULL);
CREATE TABLE entity_types (
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	definition TEXT NOT NULL, 
	is_preset BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_entity_types PRIMARY KEY (name, version)
);
INSERT INTO "entity_types" VALUES('artists',1,'{"name":"artists","singular":"artist","description":"A person or group that makes or performs art, billed at an event or on a roster.","schema_org":["Person","PerformingGroup","MusicGroup","DanceGroup","TheaterGroup"],"identity":["name"],"fields":{"name":{"kind":"person","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["name"],"aliases":["artist","artist name","full name","display name","performer","title","künstler","nom","nombre","nome","naam"]},"bio":{"kind":"long_text","description":"","multiple":false,"required":false,"merge":"longest","all_as":null,"schema_org":["description"],"aliases":["biography","description","about","biografie","biographie","biografia"]},"website":{"kind":"url","description":"The artist''s own site","multiple":false,"required":false,"merge":"most_complete","all_as":"websites","schema_org":["url"],"aliases":["url","web","site","homepage","webseite"]},"socials":{"kind":"url","description":"Profiles on social networks","multiple":true,"required":false,"merge":"most_complete","all_as":null,"schema_org":["sameAs"],"aliases":["social","social media","social links"]},"birth_year":{"kind":"year","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["birthDate"],"aliases":["born","birth","year of birth","birth date","date of birth","geboren","geburtsjahr"]},"death_year":{"kind":"year","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["deathDate"],"aliases":["died","death","year of death","death date","date of death","gestorben"]},"nationality":{"kind":"text","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["nationality"],"aliases":["nationalität","nationalité","nacionalidad"]}}}',1,'2026-12-31 09:57:48.483805');
INSERT INTO "entity_types" VALUES('events',1,'{"name":"events","singular":"event","description":"An exhibition, concert, screening, talk or other event. Each date of a series is one event.","schema_org":["Event","BusinessEvent","ChildrensEvent","ComedyEvent","ConferenceEvent","CourseInstance","DanceEvent","EducationEvent","EventSeries","ExhibitionEvent","Festival","FoodEvent","Hackathon","LiteraryEvent","MusicEvent","PerformingArtsEvent","ScreeningEvent","SocialEvent","SportsEvent","TheaterEvent","VisualArtsEvent"],"identity":["title","start_ts","venue_name"],"fields":{"title":{"kind":"name","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["name"],"aliases":["name","event","event name","exhibition","titel","titre","título","titolo"]},"description":{"kind":"long_text","description":"","multiple":false,"required":false,"merge":"longest","all_as":null,"schema_org":["description"],"aliases":["about","summary","details","beschreibung"]},"venue_name":{"kind":"organisation","description":"","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["location.name","location"],"aliases":["venue","location","place","where","gallery","ort","lieu","lugar","luogo","locatie"]},"start_ts":{"kind":"date","description":"When it starts, in local time","multiple":false,"required":false,"merge":"most_recent","all_as":null,"schema_org":["startDate"],"aliases":["start","start date","starts","date","when","from","datum","beginn","fecha","data"]},"end_ts":{"kind":"date","description":"When it ends, in local time","multiple":false,"required":false,"merge":"most_recent","all_as":null,"schema_org":["endDate"],"aliases":["end","end date","ends","until","to","ende","fin"]},"doors_ts":{"kind":"date","description":"When the doors open, in local time","multiple":false,"required":false,"merge":"most_recent","all_as":null,"schema_org":["doorTime"],"aliases":["doors","doors open","einlass"]},"timezone":{"kind":"text","description":"The time zone, if it is named","multiple":false,"required":false,"merge":"most_common","all_as":null,"schema_org":["eventSchedule.scheduleTimezone"],"aliases":["time zone","tz"]},"url":{"kind":"url","description":"The event''s own page","multiple":false,"required":false,"merge":"most_complete","all_as":"urls","schema_org":["url"],"aliases":["link","website","event url"]},"participants":{"kind":"person","description":"Those who perform, exhibit or speak","multiple":true,"required":false,"merge":"most_complete","all_as":null,"schema_org":["performer","performers"],"aliases":["artists","artist","performers","performer","speakers","speaker","lineup","line-up"]},"status":{"kind":"event_status","description":"scheduled, unless the page says that this very event is cancelled or postponed","multiple":false,"required":false,"merge":"most_complete","all_as":null,"schema_org":["eventStatus"],"aliases":["event status","statut"]}}}',1,'2026-12-31 09:57:48.492190');
INSERT INTO "entity_types" VALUES('books',1,'{"name":"books","singular":"","description":"","schema_org":[],"identity":[],"fields":{"title":{"kind":"name","description":"","multiple":false,"required":false,"merge":"most_complete","all_as":null,"schema_org":[],"aliases":[]},"price":{"kind":"number","description":"","multiple":false,"required":false,"merge":"most_complete","all_as":null,"schema_org":[],"aliases":[]}}}',0,'2026-12-31 09:57:48.827174');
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
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8c43b2976d47475','events','ent_1a2cb88c74c4e2173e53789','active',NULL,'night1','{"title":"Night 1","start_ts":"2031-03-01","participants":["Ines Varga"],"status":"scheduled"}',1,'2026-12-31 09:57:48.868049','2026-12-31 09:57:48.868049');
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8c4586a9d2d335e','events','ent_1a2cb88c7544672777883e4','active',NULL,'night2','{"title":"Night 2","start_ts":"2031-03-02","participants":["Varga, Ines"],"status":"scheduled"}',1,'2026-12-31 09:57:48.868049','2026-12-31 09:57:48.868049');
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8c46dcbf7786e9a','events','ent_1a2cb88c75c40be6928114b','active',NULL,'night3','{"title":"Night 3","start_ts":"2031-03-03","participants":["Jo Ng"],"status":"scheduled"}',1,'2026-12-31 09:57:48.868049','2026-12-31 09:57:48.868049');
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8f17b2b7e546783','artists','ent_1a2cb88c74470d5e72e5b66','active',NULL,'inesvarga','{"name":"Ines Varga","birth_year":1971}',2,'2026-12-31 09:57:48.913665','2026-12-31 09:57:50.360812');
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8f17b2c26e9b755','artists','ent_1a2cb88c75339d08b78b62d','redirect','gold_1a2cb88c8f17b2b7e546783','vargaines','{"name":"Varga, Ines"}',1,'2026-12-31 09:57:48.913665','2026-12-31 09:57:50.360812');
INSERT INTO "golden_records" VALUES('gold_1a2cb88c8f17b2ca4caaad9','books','ent_1a2cb88c8a755844a36b8ca','active',NULL,'saltlines','{"title":"Salt Lines","price":12.5}',1,'2026-12-31 09:57:48.913665','2026-12-31 09:57:48.913665');
CREATE TABLE host_turns (
	host TEXT NOT NULL, 
	last_turn DOUBLE NOT NULL, 
	held_until DOUBLE NOT NULL, 
	CONSTRAINT pk_host_turns PRIMARY KEY (host)
);
INSERT INTO "host_turns" VALUES('model http://127.0.0.1:34063/anthropic',1.79871106455885100368e+09,0.0);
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
	CONSTRAINT unique_item_per_page UNIQUE (dataset_id, page_number, item_index), 
	CONSTRAINT fk_items_dataset_id FOREIGN KEY(dataset_id) REFERENCES datasets (id) ON DELETE CASCADE
);
INSERT INTO "items" VALUES('item_1a2cb88a0af1dce7f782d6e','dataset_1a2cb88a08a375f176aa8cd',1,0,'0897fb00caa54c03e5caa137','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"}','{"price":"$137.50"}',NULL,NULL,'2026-12-31 09:57:38.590713','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a0af28a137ce9b22','dataset_1a2cb88a08a375f176aa8cd',1,1,'66819a87e4cc69c6a1dc8216','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"}','{"price":"$175.00"}',NULL,NULL,'2026-12-31 09:57:38.590713','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a0af28a2069f71ad','dataset_1a2cb88a08a375f176aa8cd',1,2,'4b1389156cbe5fcc4afea957','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"}','{"price":"$212.50"}',NULL,NULL,'2026-12-31 09:57:38.590713','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a0af4cc03b5de559','dataset_1a2cb88a08a375f176aa8cd',1,3,'3d1f54ddbe4af39bfd65ad1b','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}','{"price":"$250.00"}',NULL,NULL,'2026-12-31 09:57:38.590713','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a0af50b644820939','dataset_1a2cb88a08a375f176aa8cd',2,0,'4ebd2d0fad1b17ec6f6423d6','{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":287.5,"currency":"USD","date":"2025-12-26"}','{"price":"$287.50"}',NULL,NULL,'2026-12-31 09:57:38.598247','http://127.0.0.1:00000/works/5','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a0af50b723dac06d','dataset_1a2cb88a08a375f176aa8cd',2,1,'6a805ccd9acf31e6fee802d0','{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":325.0,"currency":"USD","date":"2025-12-25"}','{"price":"$325.00"}',NULL,NULL,'2026-12-31 09:57:38.598247','http://127.0.0.1:00000/works/6','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a0af50b7af0d54e1','dataset_1a2cb88a08a375f176aa8cd',2,2,'d17a526738e1a7c32ca6e14c','{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":362.5,"currency":"USD","date":"2025-12-24"}','{"price":"$362.50"}',NULL,NULL,'2026-12-31 09:57:38.598247','http://127.0.0.1:00000/works/7','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a0af76391e846c64','dataset_1a2cb88a08a375f176aa8cd',2,3,'5b6d6aee3a394db012ffa5b8','{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":400.0,"currency":"USD","date":"2025-12-23"}','{"price":"$400.00"}',NULL,NULL,'2026-12-31 09:57:38.598247','http://127.0.0.1:00000/works/8','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a13c02fb49309efa','dataset_1a2cb88a0f35be8998d1115',1,0,'0897fb00caa54c03e5caa137','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"}','{"price":"$137.50"}',NULL,NULL,'2026-12-31 09:57:38.737943','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a13c4e453b817dca','dataset_1a2cb88a0f35be8998d1115',1,1,'66819a87e4cc69c6a1dc8216','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"}','{"price":"$175.00"}',NULL,NULL,'2026-12-31 09:57:38.737943','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a13c7b3bea3e4480','dataset_1a2cb88a0f35be8998d1115',1,2,'4b1389156cbe5fcc4afea957','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"}','{"price":"$212.50"}',NULL,NULL,'2026-12-31 09:57:38.737943','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a13c7b3c1b7d2961','dataset_1a2cb88a0f35be8998d1115',1,3,'3d1f54ddbe4af39bfd65ad1b','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}','{"price":"$250.00"}',NULL,NULL,'2026-12-31 09:57:38.737943','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88a13c7d57aad6c9ea','dataset_1a2cb88a0f35be8998d1115',2,0,'4ebd2d0fad1b17ec6f6423d6','{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":287.5,"currency":"USD","date":"2025-12-26"}','{"price":"$287.50"}',NULL,NULL,'2026-12-31 09:57:38.742904','http://127.0.0.1:00000/works/5','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a13c7d587c668f33','dataset_1a2cb88a0f35be8998d1115',2,1,'6a805ccd9acf31e6fee802d0','{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":325.0,"currency":"USD","date":"2025-12-25"}','{"price":"$325.00"}',NULL,NULL,'2026-12-31 09:57:38.742904','http://127.0.0.1:00000/works/6','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a13c7d5955aafbef','dataset_1a2cb88a0f35be8998d1115',2,2,'d17a526738e1a7c32ca6e14c','{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":362.5,"currency":"USD","date":"2025-12-24"}','{"price":"$362.50"}',NULL,NULL,'2026-12-31 09:57:38.742904','http://127.0.0.1:00000/works/7','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88a13c7d59b129caba','dataset_1a2cb88a0f35be8998d1115',2,3,'5b6d6aee3a394db012ffa5b8','{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":400.0,"currency":"USD","date":"2025-12-23"}','{"price":"$400.00"}',NULL,NULL,'2026-12-31 09:57:38.742904','http://127.0.0.1:00000/works/8','http://127.0.0.1:00000/list?page=2');
INSERT INTO "items" VALUES('item_1a2cb88b83d6c11b53fb2b3','dataset_1a2cb88b8241c1df8f1fea3',1,0,'0897fb00caa54c03e5caa137','{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"}','{"price":"$137.50"}',NULL,NULL,'2026-12-31 09:57:44.633404','http://127.0.0.1:00000/works/1','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88b83d6c129aa73d92','dataset_1a2cb88b8241c1df8f1fea3',1,1,'66819a87e4cc69c6a1dc8216','{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"}','{"price":"$175.00"}',NULL,NULL,'2026-12-31 09:57:44.633404','http://127.0.0.1:00000/works/2','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88b83d6c1344d6340f','dataset_1a2cb88b8241c1df8f1fea3',1,2,'4b1389156cbe5fcc4afea957','{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"}','{"price":"$212.50"}',NULL,NULL,'2026-12-31 09:57:44.633404','http://127.0.0.1:00000/works/3','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88b83d6c1409596553','dataset_1a2cb88b8241c1df8f1fea3',1,3,'3d1f54ddbe4af39bfd65ad1b','{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}','{"price":"$250.00"}',NULL,NULL,'2026-12-31 09:57:44.633404','http://127.0.0.1:00000/works/4','http://127.0.0.1:00000/list');
INSERT INTO "items" VALUES('item_1a2cb88c4ac0a166a9e1b54','dataset_1a2cb88c277440752c6d96b',1,0,'c2cf1b9296442fa3594207934ea846c5','{"title":"How to treat varroa mites in a honey bee colony","link":"http://127.0.0.1:00000/437747","relevance":0.9827,"authors":null,"date":null,"kind":"web_page","summary":"How to treat varroa mites in a honey bee colony, step by step.","categories":null,"context":"How to treat varroa mites in a honey bee colony","found_on":"http://127.0.0.1:00000/hub","source":"Newsletters","mentions":1,"error":null}','{}',NULL,NULL,'2026-12-31 09:57:47.762548','http://127.0.0.1:00000/437747','http://127.0.0.1:00000/hub');
INSERT INTO "items" VALUES('item_1a2cb88c4ac0eb958173b2e','dataset_1a2cb88c277440752c6d96b',1,1,'ec386afa6368af9d3f80296e088ce57b','{"title":"Building a top-bar beehive from cedar","link":"http://127.0.0.1:00000/343937","relevance":0.8825,"authors":null,"date":null,"kind":"web_page","summary":"Building a top-bar beehive from cedar, step by step.","categories":null,"context":"Building a top-bar beehive from cedar","found_on":"http://127.0.0.1:00000/hub","source":"Newsletters","mentions":1,"error":null}','{}',NULL,NULL,'2026-12-31 09:57:47.791322','http://127.0.0.1:00000/343937','http://127.0.0.1:00000/hub');
CREATE TABLE job_entities (
	job_id TEXT NOT NULL, 
	entity_id TEXT NOT NULL, 
	CONSTRAINT pk_job_entities PRIMARY KEY (job_id, entity_id), 
	CONSTRAINT fk_job_entities_job_id FOREIGN KEY(job_id) REFERENCES crawl_jobs (id), 
	CONSTRAINT fk_job_entities_entity_id FOREIGN KEY(entity_id) REFERENCES entities (id)
);
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c74470d5e72e5b66');
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c74c4e2173e53789');
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c75339d08b78b62d');
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c7544672777883e4');
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c75b0abbedaf4545');
INSERT INTO "job_entities" VALUES('job_1a2cb88c4d2195962fbde51','ent_1a2cb88c75c40be6928114b');
INSERT INTO "job_entities" VALUES('job_1a2cb88c8a12be973c3d9ae','ent_1a2cb88c8a755844a36b8ca');
CREATE TABLE job_log (
	id TEXT NOT NULL, 
	job_id TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT pk_job_log PRIMARY KEY (id), 
	CONSTRAINT fk_job_log_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
INSERT INTO "job_log" VALUES('line_1a2cb889cc649a51cc24949','job_1a2cb889cb21ffaf8573694','2026-12-31 09:57:37.606446','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88a0c45d42e51e7f48','job_1a2cb889cb21ffaf8573694','2026-12-31 09:57:38.628695','8 rows from 2 pages.');
INSERT INTO "job_log" VALUES('line_1a2cb88a0c45d431f7a853a','job_1a2cb889cb21ffaf8573694','2026-12-31 09:57:38.628837','Complete (no_next_link).');
INSERT INTO "job_log" VALUES('line_1a2cb88a0df636d87e26e86','job_1a2cb88a0d7504a5e5db7ac','2026-12-31 09:57:38.655980','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88a14679bf1661ff9e','job_1a2cb88a0d7504a5e5db7ac','2026-12-31 09:57:38.758753','8 rows from 2 pages.');
INSERT INTO "job_log" VALUES('line_1a2cb88a14679bf81cacc78','job_1a2cb88a0d7504a5e5db7ac','2026-12-31 09:57:38.758870','Complete (no_next_link).');
INSERT INTO "job_log" VALUES('line_1a2cb88a1672f776cbe751e','job_1a2cb88a15c26b82e6c16ec','2026-12-31 09:57:38.791209','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88b8432b320d4e4ce8','job_1a2cb88a15c26b82e6c16ec','2026-12-31 09:57:44.643055','4 rows from 1 page.');
INSERT INTO "job_log" VALUES('line_1a2cb88b8432ec027493ce5','job_1a2cb88a15c26b82e6c16ec','2026-12-31 09:57:44.643167','Complete (page_limit).');
INSERT INTO "job_log" VALUES('line_1a2cb88b86b2d8a22449a9d','job_1a2cb88b864085987fc9b6e','2026-12-31 09:57:44.683726','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88bbc2431c4abccf84','job_1a2cb88b864085987fc9b6e','2026-12-31 09:57:45.538717','8 rows.');
INSERT INTO "job_log" VALUES('line_1a2cb88bbc25907a2b8e954','job_1a2cb88b864085987fc9b6e','2026-12-31 09:57:45.538841','Complete (finished).');
INSERT INTO "job_log" VALUES('line_1a2cb88bbef29b02c8ee1f1','job_1a2cb88bbe96b934f1d9173','2026-12-31 09:57:45.583793','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88c276165496ce3872','job_1a2cb88bbe96b934f1d9173','2026-12-31 09:57:47.254148','2 sources.');
INSERT INTO "job_log" VALUES('line_1a2cb88c27631e2d17ca0f3','job_1a2cb88bbe96b934f1d9173','2026-12-31 09:57:47.254481','1 source failed.');
INSERT INTO "job_log" VALUES('line_1a2cb88c27631e374ef2c95','job_1a2cb88bbe96b934f1d9173','2026-12-31 09:57:47.254493','Complete (none_left).');
INSERT INTO "job_log" VALUES('line_1a2cb88c2f8510ce74a1072','job_1a2cb88c2ee4d7329b9342f','2026-12-31 09:57:47.384507','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88c4a24cee7b848a91','job_1a2cb88c2ee4d7329b9342f','2026-12-31 09:57:47.810141','2 candidates.');
INSERT INTO "job_log" VALUES('line_1a2cb88c4a26d0add73cbbc','job_1a2cb88c2ee4d7329b9342f','2026-12-31 09:57:47.810331','Complete (none_left).');
INSERT INTO "job_log" VALUES('line_1a2cb88c4db3c95436212a5','job_1a2cb88c4d2195962fbde51','2026-12-31 09:57:47.867298','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88c77a6a6b18bb1f2d','job_1a2cb88c4d2195962fbde51','2026-12-31 09:57:48.538629','Extracted from 4 pages.');
INSERT INTO "job_log" VALUES('line_1a2cb88c77a6a6b9110bc93','job_1a2cb88c4d2195962fbde51','2026-12-31 09:57:48.538773','1 page failed.');
INSERT INTO "job_log" VALUES('line_1a2cb88c77a774d31be88f9','job_1a2cb88c4d2195962fbde51','2026-12-31 09:57:48.538778','Complete (end_of_site).');
INSERT INTO "job_log" VALUES('line_1a2cb88c8fb6200e5cac2d8','job_1a2cb88c8f63bce35bab710','2026-12-31 09:57:48.923533','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88ce7e69db97b9e1c0','job_1a2cb88c8f63bce35bab710','2026-12-31 09:57:50.334693','Compared 6.');
INSERT INTO "job_log" VALUES('line_1a2cb88ce7e69dba35876a1','job_1a2cb88c8f63bce35bab710','2026-12-31 09:57:50.334842','Complete (finished).');
INSERT INTO "job_log" VALUES('line_1a2cb88cf0366a2a2ee304f','job_1a2cb88cefb15adc9e31d6e','2026-12-31 09:57:50.467679','Queued.');
INSERT INTO "job_log" VALUES('line_1a2cb88cf1107b84b8111ea','job_1a2cb88cf0c6dc73abe23be','2026-12-31 09:57:50.481396','Started by 19904@machine.');
INSERT INTO "job_log" VALUES('line_1a2cb88cf440e00af8e65b1','job_1a2cb88cf0c6dc73abe23be','2026-12-31 09:57:50.532135','Interrupted.');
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
	finished_at DATETIME, 
	background BOOLEAN DEFAULT 0 NOT NULL, 
	parent_id TEXT, 
	progress JSON, 
	worker_deaths INTEGER DEFAULT '0' NOT NULL, 
	pinned_to TEXT, 
	CONSTRAINT pk_jobs PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES('job_1a2cb889cb21ffaf8573694','local','scrape','completed','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"works","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"examples":{},"renames":{},"relearn":false,"redefine":false,"trial_of":null,"extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{"visitor":"1"},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"output":null,"append":null,"pace":null,"source_scope":null,"notices":[]}','{"source_id":"source_1a2cb88a0711f968d99e13f","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:38Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null},"recipe_id":"recipe_1a2cb88a0801b4f2bf5c438","recipe_name":"works","dataset_id":"dataset_1a2cb88a08a375f176aa8cd","extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"started_at":"2026-12-31T09:57:37.751130Z","warnings":[],"notes":[],"is_checked":true,"has_no_results":false,"redesigned":false,"repairs":[],"unseen":[],"needs_browser":false,"browser_note":null,"overrides":null,"repaired_version":null,"superseded":[],"stated":{"items":null,"pages":null,"first":null,"wording":""},"headers":[],"open_headings":{},"page_repairs":[],"losses":[],"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{},"fingerprint":""},"ending":{"reason":"no_next_link","message":""},"data_warnings":[],"address":0,"failed_addresses":0,"address_problems":[],"position":{"page":2,"next_url":null,"last_known_page":2,"promised":[],"earlier_pages":0,"sizes":[4,4],"lost_link":null,"visited":[],"failures":[],"had_cookies":false,"next_body":null,"records":0,"is_promised":false,"api_failure":null},"tally":{"culture":{"language":"en","territory":null,"currencies":[]},"evidence":{},"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8,"":8},"unread":{},"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"pages":2,"items":8,"left_out":{},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null},"earlier":{"pages":0,"last_page":0,"distinct_rows":0,"left_out":{}}},"details":null,"seconds":0.8479868649992568,"unchanged_pages":0,"carried":0,"delivery":null}',1,'no_next_link','[]',0,NULL,1,1798711088.63344,'2026-12-31 09:57:37.586134','2026-12-31 09:57:38.627140',0,NULL,'{"summary":"8 rows from 2 pages","fraction":null}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88a0d7504a5e5db7ac','local','scrape','completed','{"recipe_id":"recipe_1a2cb88a0801b4f2bf5c438","url":"http://127.0.0.1:00000/list","base_url":null,"name":"works","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"examples":{},"renames":{},"relearn":false,"redefine":false,"trial_of":null,"extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{"visitor":"1"},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"output":null,"append":null,"pace":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"source_scope":null,"notices":[]}','{"source_id":"source_1a2cb88a0711f968d99e13f","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:38Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null},"recipe_id":"recipe_1a2cb88a0801b4f2bf5c438","recipe_name":"works","dataset_id":"dataset_1a2cb88a0f35be8998d1115","extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[{"name":"title","type":"string","required":false,"default":null},{"name":"link","type":"url","required":false,"default":null},{"name":"artist","type":"string","required":false,"default":null},{"name":"price","type":"number","required":false,"default":null},{"name":"currency","type":"currency","required":false,"default":null},{"name":"date","type":"date","required":false,"default":null}],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"started_at":"2026-12-31T09:57:38.665966Z","warnings":[],"notes":[],"is_checked":true,"has_no_results":false,"redesigned":false,"repairs":[],"unseen":[],"needs_browser":false,"browser_note":null,"overrides":null,"repaired_version":null,"superseded":[],"stated":{"items":null,"pages":null,"first":null,"wording":""},"headers":[],"open_headings":{},"page_repairs":[],"losses":[],"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{},"fingerprint":""},"ending":{"reason":"no_next_link","message":""},"data_warnings":[],"address":0,"failed_addresses":0,"address_problems":[],"position":{"page":2,"next_url":null,"last_known_page":2,"promised":[],"earlier_pages":2,"sizes":[4,4,4,4],"lost_link":null,"visited":[],"failures":[],"had_cookies":false,"next_body":null,"records":0,"is_promised":false,"api_failure":null},"tally":{"culture":{"language":"en","territory":null,"currencies":[]},"evidence":{},"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8,"":8},"unread":{},"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"pages":2,"items":8,"left_out":{},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null},"earlier":{"pages":0,"last_page":0,"distinct_rows":0,"left_out":{}}},"details":null,"seconds":0.07734877500115545,"unchanged_pages":0,"carried":0,"delivery":null}',1,'no_next_link','[]',0,NULL,1,1.79871108875924444201e+09,'2026-12-31 09:57:38.647857','2026-12-31 09:57:38.758055',0,NULL,'{"summary":"8 rows from 2 pages","fraction":null}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88a15c26b82e6c16ec','local','scrape','completed','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"advised","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":"anthropic:claude-haiku-4-5","prompt":null},"examples":{},"renames":{},"relearn":false,"redefine":false,"trial_of":null,"extraction":{"urls":[],"each":{},"fill":{},"page_count":1,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"output":null,"append":null,"pace":null,"source_scope":null,"notices":[]}','{"source_id":"source_1a2cb88a0711f968d99e13f","source_version":2,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items. The built-in analysis did the work, and the model anthropic:claude-haiku-4-5 changed nothing.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:44Z","analyzer_version":"0.1.0","model_used":"anthropic:claude-haiku-4-5"}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null},"recipe_id":"recipe_1a2cb88b82352c145ced50f","recipe_name":"advised","dataset_id":"dataset_1a2cb88b8241c1df8f1fea3","extraction":{"urls":[],"each":{},"fill":{},"page_count":1,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"started_at":"2026-12-31T09:57:38.795424Z","warnings":[],"notes":["The built-in analysis did the work, and the model anthropic:claude-haiku-4-5 changed nothing."],"is_checked":true,"has_no_results":false,"redesigned":false,"repairs":[],"unseen":[],"needs_browser":false,"browser_note":null,"overrides":null,"repaired_version":null,"superseded":[],"stated":{"items":null,"pages":null,"first":null,"wording":""},"headers":[],"open_headings":{},"page_repairs":[],"losses":[],"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{},"fingerprint":""},"ending":{"reason":"page_limit","message":""},"data_warnings":[],"address":0,"failed_addresses":0,"address_problems":[],"position":{"page":1,"next_url":"http://127.0.0.1:00000/list?page=2","last_known_page":2,"promised":[],"earlier_pages":0,"sizes":[4],"lost_link":null,"visited":[],"failures":[],"had_cookies":false,"next_body":null,"records":0,"is_promised":false,"api_failure":null},"tally":{"culture":{"language":"en","territory":null,"currencies":[]},"evidence":{},"filled":{"title":4,"link":4,"artist":4,"price":4,"date":4,"":4},"unread":{},"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"pages":1,"items":4,"left_out":{},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null},"earlier":{"pages":0,"last_page":0,"distinct_rows":0,"left_out":{}}},"details":null,"seconds":5.839602536998427,"unchanged_pages":0,"carried":0,"delivery":null}',1,'page_limit','[]',0,NULL,1,1.79871109464356017113e+09,'2026-12-31 09:57:38.780239','2026-12-31 09:57:44.642559',0,NULL,'{"summary":"4 rows from 1 page","fraction":1.0}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88b864085987fc9b6e','local','embed','completed','{"dataset_id":"dataset_1a2cb88a0f35be8998d1115","name":"works"}',NULL,1,'finished','[]',0,NULL,1,1.79871109553831672661e+09,'2026-12-31 09:57:44.676451','2026-12-31 09:57:45.538209',0,NULL,'{"summary":"8 rows","fraction":1.0}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88bbe96b934f1d9173','local','collect','completed','{"phase":"collect","limit":100,"workers":4,"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":4},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"proxy":null,"model":null,"notices":[],"asked_at":"2026-12-31T09:57:45.575420Z","retry_errors":false,"refresh":false,"label":null,"relevancy":0.3,"max_html_tokens":100000}','{"done":1,"unfetched":1,"unanswered":0,"unread":0,"rescored":0,"links":3,"promoted":2,"problems":[]}',1,'none_left','[{"code":"collect_errors","message":"1 source failed.","values":{"phase":"collect"}}]',0,NULL,1,1.7987110972488875389e+09,'2026-12-31 09:57:45.577128','2026-12-31 09:57:47.248725',0,NULL,'{"summary":"2 sources","fraction":1.0}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88c2ee4d7329b9342f','local','classify','completed','{"phase":"classify","limit":100,"workers":4,"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":4},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"proxy":null,"model":null,"notices":[],"asked_at":"2026-12-31T09:57:47.359701Z","retry_errors":false,"refresh":false,"label":null,"relevancy":0.3,"max_html_tokens":100000}','{"done":2,"unfetched":0,"unanswered":0,"unread":0,"rescored":0,"links":0,"promoted":0,"problems":[]}',1,'none_left','[]',0,NULL,1,1.79871109780967593193e+09,'2026-12-31 09:57:47.374155','2026-12-31 09:57:47.809581',0,NULL,'{"summary":"2 candidates","fraction":1.0}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88c4d2195962fbde51','local','crawl','completed','{"url":"http://127.0.0.1:00000/venue","max_pages":100,"search_term":null,"include_subdomains":false,"include":[],"exclude":[],"sitemaps":true,"refresh":false,"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"extraction":{"types":["artists","galleries","events"],"model":null,"again":false,"secrets":null},"notices":[],"owner":null}','{"home":"http://127.0.0.1:00000/venue","fetches":5,"refusals":0,"lost":0,"last_loss":null,"pages":4,"unfilled":0,"why_unfilled":null,"sitemaps":{"waiting":[],"read":["http://127.0.0.1:00000/sitemap.xml"],"offered":0,"problems":[],"is_usual_named":false,"has_lost_pages":false},"ending":"end_of_site","last_refusal":null,"pause":null,"extraction":{"position":0,"is_second_pass":true,"done":4,"failed":0,"last_error":null,"is_capped":false,"ungrounded":0}}',1,'end_of_site','[{"code":"pages_failed","message":"1 page failed.","values":{"crawl":"job_1a2cb88c4d2195962fbde51"}}]',0,NULL,1,1.79871109853925919535e+09,'2026-12-31 09:57:47.858062','2026-12-31 09:57:48.537768',0,NULL,'{"summary":"Extracted from 4 pages","fraction":1.0}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88c8a12be973c3d9ae','local','import','completed','{"origin":"1323e10e1fa29effdba265dc94ebb956","entity_type":"books","source":"books.csv","sheet":null,"mapping":{"title":["title"],"price":["price"]}}',NULL,1,'finished','[]',0,NULL,0,NULL,'2026-12-31 09:57:48.828645','2026-12-31 09:57:48.838175',0,NULL,NULL,0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88c8f63bce35bab710','local','similarity','completed','{"types":["artists","galleries","events","books"],"again":[],"threshold":0.85}','{"done":{"artists":{"compared":2,"pairs":1,"uncertain_pairs":0},"galleries":{"compared":0,"pairs":0,"uncertain_pairs":0},"events":{"compared":3,"pairs":0,"uncertain_pairs":0},"books":{"compared":1,"pairs":0,"uncertain_pairs":0}},"warnings":[]}',1,'finished','[]',0,NULL,1,1.79871110033429360388e+09,'2026-12-31 09:57:48.918474','2026-12-31 09:57:50.334203',0,NULL,'{"summary":"Compared 6","fraction":null}',0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88cefb15adc9e31d6e','local','scrape','queued','{"recipe_id":"recipe_1a2cb88a0801b4f2bf5c438","url":"http://127.0.0.1:00000/list","base_url":null,"name":"works","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"examples":{},"renames":{},"relearn":false,"redefine":false,"trial_of":null,"extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{"visitor":"1"},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"output":null,"append":null,"pace":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"source_scope":null,"notices":[]}',NULL,NULL,NULL,'[]',0,NULL,0,NULL,'2026-12-31 09:57:50.459847',NULL,1,NULL,NULL,0,NULL);
INSERT INTO "jobs" VALUES('job_1a2cb88cf0c6dc73abe23be','local','scrape','queued','{"recipe_id":null,"url":"http://127.0.0.1:00000/list","base_url":null,"name":"interrupted","description":null,"overrides":{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null},"examples":{},"renames":{},"relearn":false,"redefine":false,"trial_of":null,"extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"execution":{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true},"access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null},"output":null,"append":null,"pace":null,"source_scope":null,"notices":[]}','{"source_id":"source_1a2cb88a0711f968d99e13f","source_version":1,"structure":{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:38Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null},"recipe_id":"recipe_1a2cb88cf282ef8414998f3","recipe_name":"interrupted","dataset_id":"dataset_1a2cb88cf2a2e03b9e2953c","extraction":{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null},"started_at":"2026-12-31T09:57:50.488015Z","warnings":[],"notes":[],"is_checked":true,"has_no_results":false,"redesigned":false,"repairs":[],"unseen":[],"needs_browser":false,"browser_note":null,"overrides":null,"repaired_version":null,"superseded":[],"stated":{"items":null,"pages":null,"first":null,"wording":""},"headers":[],"open_headings":{},"page_repairs":[],"losses":[],"memory":{"rows":[],"examples":{},"places":{},"markup":{},"neighbours":[],"other_prices":[],"page_one":0,"pages":0,"total":0,"filled":{},"fingerprint":""},"ending":null,"data_warnings":[],"address":0,"failed_addresses":0,"address_problems":[],"position":{"page":0,"next_url":"http://127.0.0.1:00000/list","last_known_page":0,"promised":[],"earlier_pages":0,"sizes":[],"lost_link":null,"visited":[],"failures":[],"had_cookies":false,"next_body":null,"records":0,"is_promised":false,"api_failure":null},"tally":{"culture":{"language":"en","territory":null,"currencies":[]},"evidence":{},"filled":{},"unread":{},"fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"pages":0,"items":0,"left_out":{},"blank_pages":{},"trend":{"rises":0,"falls":0,"last":null},"earlier":{"pages":0,"last_page":0,"distinct_rows":0,"left_out":{}}},"details":null,"seconds":0.0,"unchanged_pages":0,"carried":0,"delivery":null}',NULL,NULL,'[]',0,NULL,1,1.79871110053117203714e+09,'2026-12-31 09:57:50.476139',NULL,0,NULL,'{"summary":"4 rows from 1 page","fraction":null}',0,NULL);
CREATE TABLE match_models (
	entity_type TEXT NOT NULL, 
	state JSON NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_match_models PRIMARY KEY (entity_type)
);
INSERT INTO "match_models" VALUES('artists','{"matcher":{"version":"3:14837261fc18f2b3","rows":2,"facts":{"shares":{"matched":0.25,"matched cleanly":0.25,"matched though reworded":0.08333333333333333,"matched though respelt":0.25,"identical":0.08333333333333333,"close":0.08333333333333333,"names repeated":0.25,"namesakes":0.16666666666666666,"near namesakes":0.16666666666666666,"partners":0.1540354053579403,"rows":0.6931471805599453,"matched undisputed":0.25,"undisputed share":0.6666666666666666},"agreement_rates":[0.5,0.5,0.5,0.5,0.5,0.5],"variant_scores":[0.0,0.0,0.0,0.0,0.0,0.0],"is_loose":false,"disputed_rate":0.45},"weights":[1.0,1.0,0.1,2.5,2.5,-4.0,-1.5,-2.0,-3.2,-3.0,-0.4,-0.05,-0.05,-0.05,-0.05,-0.05,-0.5,-12.0,-16.0,-13.0,-1.5,-12.0,-4.0,-0.05,-3.0,-0.05,0.05,-0.05,-0.05,-2.0,-13.0,-0.5,0.05,-6.0,-0.4,-1.0,-1.0,1.2,-5.0,-10.0,1.2,-5.0,-10.0,-1.2,-0.05,0.05,0.05,1.0,0.35,0.105,0.8,0.32000000000000006,1.0,0.8,0.32000000000000006,1.0,0.7,0.21,0.5,0.7,0.21,0.5,0.7,0.27999999999999997,0.7,0.27999999999999997],"handicaps":{},"overlaps":[]},"fitted_on":2,"lessons":"cf1cbb66a638b486"}','2026-12-31 09:57:49.817442');
INSERT INTO "match_models" VALUES('events','{"matcher":{"version":"3:b81f5a0335383cc3","rows":3,"facts":{"shares":{"matched":0.07692307692307693,"matched cleanly":0.07692307692307693,"matched though reworded":0.07692307692307693,"matched though respelt":0.07692307692307693,"identical":0.07692307692307693,"close":0.07692307692307693,"names repeated":0.07692307692307693,"namesakes":0.2,"near namesakes":0.2,"partners":6.51564715679658e-08,"rows":1.0986122886681098,"matched undisputed":0.07692307692307693,"undisputed share":0.5},"agreement_rates":[0.5,0.5,0.4999997019767761,0.5,0.5,0.5,0.5,0.5],"variant_scores":[0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0],"is_loose":false,"disputed_rate":0.45},"weights":[1.0,1.0,0.1,2.5,2.5,-4.0,-1.5,-2.0,-3.2,-3.0,-0.4,-0.05,-0.05,-0.05,-0.05,-0.5,-1.0,-3.5,-0.3,-0.05,-0.05,-0.05,-0.05,-0.05,-0.05,-1.0,-0.05,-0.05,-0.05,-2.0,-0.3,-0.3,-0.1,-0.05,-0.7,-0.05,0.01,-12.0,-16.0,-13.0,-1.5,-2.0,-4.0,-0.05,-3.5,0.05,-4.0,-0.05,-3.5,0.05,-4.0,-3.5,-3.5,-0.5,0.05,-2.0,-0.05,0.05,-4.0,-3.0,-3.5,-3.0,-2.0,-3.5,-3.0,-3.0,-3.5,-0.5,-1.0,-0.5,-3.5,-4.0,-0.3,-3.5,6.0,4.0,2.0,-2.0,-2.0,0.05,-2.0,-0.05,-0.5,-1.0,-1.0,-0.7,-0.5,-0.05,-0.05,-0.4,-10.0,-0.05,0.05,0.05,-0.05,-3.0,-5.0,-5.5,-5.0,-5.5,-1.2,-0.05,0.05,0.05,-1.0,-1.2,-0.05,0.05,0.05,0.05,1.0,0.35,0.105,0.7,0.27999999999999997,0.7,0.27999999999999997,0.7,0.21,0.7,0.21,0.5,0.7,0.21,0.5,0.7,0.27999999999999997,0.7,0.27999999999999997,0.8,0.32000000000000006,1.0,0.7,0.27999999999999997,0.7,0.27999999999999997],"handicaps":{},"overlaps":[]},"fitted_on":3,"lessons":"cf1cbb66a638b486"}','2026-12-31 09:57:50.078506');
INSERT INTO "match_models" VALUES('books','{"matcher":{"version":"3:5c95a75f329d94d3","rows":1,"facts":{"shares":{"matched":0.09090909090909091,"matched cleanly":0.09090909090909091,"matched though reworded":0.09090909090909091,"matched though respelt":0.09090909090909091,"identical":0.09090909090909091,"close":0.09090909090909091,"names repeated":0.09090909090909091,"namesakes":0.2,"near namesakes":0.2,"partners":0.0,"rows":0.0,"matched undisputed":0.09090909090909091,"undisputed share":0.5},"agreement_rates":[0.5],"variant_scores":[0.0],"is_loose":false,"disputed_rate":0.45},"weights":[1.0,1.0,0.1,2.5,2.5,-4.0,-1.5,-2.0,-3.2,-3.0,-0.4,-0.05,-0.05,-0.05,-0.05,-0.5,-1.0,-3.5,-0.3,-0.05,-0.05,-0.05,-0.05,-0.05,-0.05,-1.0,-0.05,-0.05,-0.05,-2.0,-0.3,-0.3,-0.1,-0.05,-0.7,-0.05,0.01,-12.0,-16.0,-13.0,-1.5,-2.0,-4.0,-0.05,-3.5,0.05,-4.0,-0.05,-3.5,0.05,-4.0,-3.5,-3.5,0.05,-2.0,-0.05,0.05,-4.0,-3.0,-3.5,-3.0,-2.0,-3.5,-3.0,-3.0,-3.5,-0.5,-1.0,-0.5,-3.5,-4.0,-0.3,-3.5,6.0,4.0,2.0,-2.0,-2.0,0.05,-2.0,-0.05,-0.5,-1.0,-1.0,-0.7,-0.5,-0.05,-0.05,-0.3,-1.2,1.0,0.5,0.15,0.35,0.105],"handicaps":{},"overlaps":[]},"fitted_on":1,"lessons":"cf1cbb66a638b486"}','2026-12-31 09:57:50.315021');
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
INSERT INTO "model_calls" VALUES('call_1a2cb88b6ff17d28aa482cf','local','job_1a2cb88a15c26b82e6c16ec','anthropic:claude-haiku-4-5','layout','ok',1000,100,0.0015,0.0015,'2026-12-31 09:57:44.319986');
INSERT INTO "model_calls" VALUES('call_1a2cb88b7f53a86a3af49d4','local','job_1a2cb88a15c26b82e6c16ec','anthropic:claude-haiku-4-5','fields','ok',1000,100,0.0015,0.0015,'2026-12-31 09:57:44.565271');
CREATE TABLE model_replies (
	request_hash TEXT NOT NULL, 
	model TEXT NOT NULL, 
	reply TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_model_replies PRIMARY KEY (request_hash)
);
INSERT INTO "model_replies" VALUES('6385860931af346a57e471e5e5fcd720ff05cda784965f31df7e55520116324d','anthropic:claude-haiku-4-5','{"item_selector":null,"next_selector":null}','2026-12-31 09:57:44.547457');
INSERT INTO "model_replies" VALUES('e1638583b8da3ea63e0804da0ab07b80d3da61bfd908d9312571c8a371b42d1c','anthropic:claude-haiku-4-5','{"fields":[]}','2026-12-31 09:57:44.582788');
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
INSERT INTO "observations" VALUES('obs_1a2cb88c74470d617bdf0be','ent_1a2cb88c74470d5e72e5b66','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/1','{"content_hash":"62f0eaf0222dbbf0d33775a7bacd323c"}','{"name":"Ines Varga"}',1,'json-ld',0.92,'{"@type": ["Event"], "name": "Night 1", "startDate": "2031-03-01", "performer": {"@type": ["Person"], "name": "Ines Varga"}}','[]','2026-12-31 09:57:48.484442');
INSERT INTO "observations" VALUES('obs_1a2cb88c74c4e21d330076d','ent_1a2cb88c74c4e2173e53789','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/1','{"content_hash":"62f0eaf0222dbbf0d33775a7bacd323c"}','{"title":"Night 1","start_ts":"2031-03-01","participants":["Ines Varga"],"status":"scheduled"}',1,'json-ld',0.9,'{"@type": ["Event"], "name": "Night 1", "startDate": "2031-03-01", "performer": {"@type": ["Person"], "name": "Ines Varga"}}','[]','2026-12-31 09:57:48.492492');
INSERT INTO "observations" VALUES('obs_1a2cb88c75339d0d5fa17c5','ent_1a2cb88c75339d08b78b62d','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/2','{"content_hash":"6c75439ee6ac9d7cc0b994ed319db417"}','{"name":"Varga, Ines"}',1,'json-ld',0.92,'{"@type": ["Event"], "name": "Night 2", "startDate": "2031-03-02", "performer": {"@type": ["Person"], "name": "Varga, Ines"}}','[]','2026-12-31 09:57:48.499133');
INSERT INTO "observations" VALUES('obs_1a2cb88c7547399c2e8e1fd','ent_1a2cb88c7544672777883e4','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/2','{"content_hash":"6c75439ee6ac9d7cc0b994ed319db417"}','{"title":"Night 2","start_ts":"2031-03-02","participants":["Varga, Ines"],"status":"scheduled"}',1,'json-ld',0.9,'{"@type": ["Event"], "name": "Night 2", "startDate": "2031-03-02", "performer": {"@type": ["Person"], "name": "Varga, Ines"}}','[]','2026-12-31 09:57:48.500845');
INSERT INTO "observations" VALUES('obs_1a2cb88c75b5648575fa472','ent_1a2cb88c75b0abbedaf4545','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/3','{"content_hash":"53545aefd0e76ff427c0aab2d1e587dd"}','{"name":"Jo Ng"}',1,'json-ld',0.92,'{"@type": ["Event"], "name": "Night 3", "startDate": "2031-03-03", "performer": {"@type": ["Person"], "name": "Jo Ng"}}','[]','2026-12-31 09:57:48.507370');
INSERT INTO "observations" VALUES('obs_1a2cb88c75c40bf3bab1308','ent_1a2cb88c75c40be6928114b','job_1a2cb88c4d2195962fbde51','http://127.0.0.1:00000/3','{"content_hash":"53545aefd0e76ff427c0aab2d1e587dd"}','{"title":"Night 3","start_ts":"2031-03-03","participants":["Jo Ng"],"status":"scheduled"}',1,'json-ld',0.9,'{"@type": ["Event"], "name": "Night 3", "startDate": "2031-03-03", "performer": {"@type": ["Person"], "name": "Jo Ng"}}','[]','2026-12-31 09:57:48.508952');
INSERT INTO "observations" VALUES('obs_1a2cb88c8a8739481eb961a','ent_1a2cb88c8a755844a36b8ca','job_1a2cb88c8a12be973c3d9ae','file:///data/books.csv','{"row":2}','{"title":"Salt Lines","price":12.5}',1,'import',1.0,'title: Salt Lines
price: 12.5','[]','2026-12-31 09:57:48.839964');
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
INSERT INTO "page_copies" VALUES('recipe_1a2cb88a0801b4f2bf5c438','c0afad913c96e15e594c61db','http://127.0.0.1:00000/list','{"etag":"\"1\"","content-type":"text/html","charset":"utf-8"}',X'7801AD94C18ED33010865F65B038D2BA49B7EA2E728CE004D2B27B002DE769EC2416A91D6CB7DD3E000FC2B3EC8B31AE091069A9565A2E71ACF96DFFDF8CC7E28572753C0E1ABAB8EDA5485FE8D1B615D396D15CA39262AB2342DDA10F3A566C179BD925C5A289BD965F9CFF1A04CF13C1F3828D5347292CEEA5D8D1AEBD9102A1F3BAA9180F9D1B98FC445FC1510A9E8213016EDC2E32F9360DFF90EC4D3024B94BC31F094F67F1D3A95B3496DC17A33DFA13CAECC1A88A1D9263F29FE6758F2154AC46AF188478EC75C53A6DDA2EBEBE5A0CF72903CBBFBC9F96F282C95B9FD2A1C058685CFB0AAC9B43919DA40561403BEE8D3E9A40663FBBEDC38F00EFBCEE054F020913DDE04DAD997C592CD7F3D5E25189C2488A7251AE6645395B8E22C109E5193C65CA24AA5D1D019BA83D78CA5E662ACF33DD38E7E13D2AA31EF5FB1B69BD9A2F46B753EA295279F56B9FE7222D99BC464B2C163647B0A9A01968791EE8E17B40B836567DA32B4657EB4C9DCAA27C5A9DCACBFF0475C1E447EA4777809D5554A660DD21535D9CA7FA6075803BF42D9E275A2D9E58A6F59428DF3F7A227237597D1FD9D8EE3DE5F1CD80ADAEE89ADD50245BCD0DDA384735926290B783B6A0D0F4C7B9E003B5F118E2F92DE1A7F7E92739E28691','2026-12-31 09:57:38.713580');
INSERT INTO "page_copies" VALUES('recipe_1a2cb88b82352c145ced50f','ef1c7dadfc49edf325280779','http://127.0.0.1:00000/list','{"etag":"\"1\"","content-type":"text/html","charset":"utf-8"}',X'7801AD94C18ED33010865F65B038D2BA49B7EA2E728CE004D2B27B002DE769EC2416A91D6CB7DD3E000FC2B3EC8B31AE091069A9565A2E71ACF96DFFDF8CC7E28572753C0E1ABAB8EDA5485FE8D1B615D396D15CA39262AB2342DDA10F3A566C179BD925C5A289BD965F9CFF1A04CF13C1F3828D5347292CEEA5D8D1AEBD9102A1F3BAA9180F9D1B98FC445FC1510A9E8213016EDC2E32F9360DFF90EC4D3024B94BC31F094F67F1D3A95B3496DC17A33DFA13CAECC1A88A1D9263F29FE6758F2154AC46AF188478EC75C53A6DDA2EBEBE5A0CF72903CBBFBC9F96F282C95B9FD2A1C058685CFB0AAC9B43919DA40561403BEE8D3E9A40663FBBEDC38F00EFBCEE054F020913DDE04DAD997C592CD7F3D5E25189C2488A7251AE6645395B8E22C109E5193C65CA24AA5D1D019BA83D78CA5E662ACF33DD38E7E13D2AA31EF5FB1B69BD9A2F46B753EA295279F56B9FE7222D99BC464B2C163647B0A9A01968791EE8E17B40B836567DA32B4657EB4C9DCAA27C5A9DCACBFF0475C1E447EA4777809D5554A660DD21535D9CA7FA6075803BF42D9E275A2D9E58A6F59428DF3F7A227237597D1FD9D8EE3DE5F1CD80ADAEE89ADD50245BCD0DDA384735926290B783B6A0D0F4C7B9E003B5F118E2F92DE1A7F7E92739E28691','2026-12-31 09:57:44.636190');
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
	owner TEXT, 
	CONSTRAINT pk_pages PRIMARY KEY (url_hash)
);
INSERT INTO "pages" VALUES('0a95b1a6f75ba440f8637e1f55ba07c2','http://127.0.0.1:00000/venue','Kiln Hall','# Kiln Hall

[more](http://127.0.0.1:00000/1) [more](http://127.0.0.1:00000/2) [more](http://127.0.0.1:00000/3) [more](http://127.0.0.1:00000/gone)',X'785E6DCEB10AC3301003D05F31F981C3C9AA682EF42BAEE49A0B5CEC10BCF4EF4BF1900E599F0412BCED9142CB3A5B21DC7421DAD6C2F8DCA2A48746403A407AFCAACB87F0FCDFF04C1C84263FED3D0F9207EEF53488325D3ADEEA74AB6B2D7605908390BE2CBFCFFC02266B3B16','3335be82ce073ac2a3a37ad623bc8ec4','http','{}','completed',NULL,'{"#artists":{"sure":[],"doubtful":[]},"artists":{"content":"3335be82ce073ac2a3a37ad623bc8ec4","type":"c1165a9b25a30b8d","reader":5,"model":null},"galleries":{"content":"3335be82ce073ac2a3a37ad623bc8ec4","type":"615ff1442c2e0834","reader":5,"model":null},"events":{"content":"3335be82ce073ac2a3a37ad623bc8ec4","type":"645b60ea03270a52","reader":5,"model":null}}','2026-12-31 09:57:47.963301',NULL);
INSERT INTO "pages" VALUES('a4a0816739293fb89bf3786f0e6e994b','http://127.0.0.1:00000/3','Night 3','# Night 3',X'785E4D90316EC3300C45AF22704D52D9F56630448676E910F40AAACC4A2A64499088A24190BB178A0BA40307BE0F92FF13BDAC514593DC9113A167B3104A90C8740ECE8B9A506F2D365B43112597C24730A5C4608D849C745C765F2D27A02B9C6C4EC23F02B3022F52DAAC75B39E57F394AB83BD82539FEFF2EB3727E92499F50EFEEE75D4C454793172E7CFC3341E86E9304C5D2A5C3F735DB9C2ACAE8F6DEF5CBB857FEBDEB23A3BB8DD506FC609F596EE232F17423F3E02FA91B010EA5E9BAAFB5BE817725A5AF2','53545aefd0e76ff427c0aab2d1e587dd','http','{}','completed',NULL,'{"#artists":{"sure":["jong"],"doubtful":[]},"artists":{"content":"53545aefd0e76ff427c0aab2d1e587dd","type":"c1165a9b25a30b8d","reader":5,"model":null},"galleries":{"content":"53545aefd0e76ff427c0aab2d1e587dd","type":"615ff1442c2e0834","reader":5,"model":null},"events":{"content":"53545aefd0e76ff427c0aab2d1e587dd","type":"645b60ea03270a52","reader":5,"model":null}}','2026-12-31 09:57:48.003062',NULL);
INSERT INTO "pages" VALUES('a5d22f4bc4e6d5cc3fddd9e8b6db3ef2','http://127.0.0.1:00000/1','Night 1','# Night 1',X'785E4D90314F03310C85FF4AE4154A2E743BB9560718581013BBB93397A05C122516A2AAFADF517A4865F0E0EFC9F67B46AF6B3491D3729044E88567420D1A855EC3E2D538B45B8B6DAAA1A8D15391037029314CAC21271BE7BBAF9613D0198E534E2A3F0AA301AF5ADA686D9BBCACFC90EB02F7068E7DBECBCFDF92B493C4EB15FCDDEBA829577D62BDF2C761EF76C37E37B82E15A99FB9AE526134E7DBB637A9DDC2BF752F499A79E7BA305C2E6837F784768BF891E713A177B794DE111642DB6B536DFF0DFD0257FA5CFC','62f0eaf0222dbbf0d33775a7bacd323c','http','{}','completed',NULL,'{"#artists":{"sure":["inesvarga"],"doubtful":[]},"artists":{"content":"62f0eaf0222dbbf0d33775a7bacd323c","type":"c1165a9b25a30b8d","reader":5,"model":null},"galleries":{"content":"62f0eaf0222dbbf0d33775a7bacd323c","type":"615ff1442c2e0834","reader":5,"model":null},"events":{"content":"62f0eaf0222dbbf0d33775a7bacd323c","type":"645b60ea03270a52","reader":5,"model":null}}','2026-12-31 09:57:47.992078',NULL);
INSERT INTO "pages" VALUES('e58391fd723d8e66695dd2df58c05daa','http://127.0.0.1:00000/2','Night 2','# Night 2',X'785E4D90314F03310C85FF4AE49596DC5DB7936B7580810531B19B3B7309CA25516221AAAAFF1DA58754060FFE9E6CBF6774BA0613382E4789844E782654AF41E8D52F4ECD80766BB14EC567357ACE7204CE39F889D5A768C3FCF0555304BAC0694A51E5476134E054731DADAD9393951F53596067E0D4E69BFCFC2D511B89BCDEC0DFBD86AA72D127D61B1FBA43BFEF0EFB6E685296F299CA2A054673B96F7B93D22CFC5BF7CE65E19D798952E17A45BBD927B45BC68F349F095D7F8FE97AC24C685B6DAA6DCFA15FAD435D2C','6c75439ee6ac9d7cc0b994ed319db417','http','{}','completed',NULL,'{"#artists":{"sure":["vargaines"],"doubtful":[]},"artists":{"content":"6c75439ee6ac9d7cc0b994ed319db417","type":"c1165a9b25a30b8d","reader":5,"model":null},"galleries":{"content":"6c75439ee6ac9d7cc0b994ed319db417","type":"615ff1442c2e0834","reader":5,"model":null},"events":{"content":"6c75439ee6ac9d7cc0b994ed319db417","type":"645b60ea03270a52","reader":5,"model":null}}','2026-12-31 09:57:47.998284',NULL);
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
	saved_from TEXT, 
	retention JSON, 
	memory JSON, 
	detail_plan JSON, 
	schedule JSON, 
	webhook JSON, 
	status TEXT NOT NULL, 
	active_dataset_id TEXT, 
	total_runs INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_recipes PRIMARY KEY (id), 
	CONSTRAINT uq_recipes_user_id_name UNIQUE (user_id, name), 
	CONSTRAINT fk_recipes_source_id FOREIGN KEY(source_id) REFERENCES sources (id)
);
INSERT INTO "recipes" VALUES('recipe_1a2cb88a0801b4f2bf5c438','local','works',0,NULL,'source_1a2cb88a0711f968d99e13f',1,'http://127.0.0.1:00000/list','{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{"visitor":"1"},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null}',NULL,NULL,'{"memory":{"rows":[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":"$137.50","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":"$175.00","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":"$212.50","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":"$250.00","date":"2025-12-27"},{"title":"Kiln at dawn, no. 5","link":"http://127.0.0.1:00000/works/5","artist":"Tomás Brel","price":"$287.50","date":"2025-12-26"},{"title":"Estuary in fog, no. 6","link":"http://127.0.0.1:00000/works/6","artist":"Noor Hadid","price":"$325.00","date":"2025-12-25"},{"title":"Harbour after rain, no. 7","link":"http://127.0.0.1:00000/works/7","artist":"Åsa Lindqvist","price":"$362.50","date":"2025-12-24"},{"title":"Orchard by night, no. 8","link":"http://127.0.0.1:00000/works/8","artist":"Ines Varga","price":"$400.00","date":"2025-12-23"}],"examples":{"title":["Orchard in fog, no. 1","Viaduct after rain, no. 2","Lantern by night, no. 3","Meadow under snow, no. 4","Kiln at dawn, no. 5","Estuary in fog, no. 6","Harbour after rain, no. 7","Orchard by night, no. 8"],"link":["http://127.0.0.1:00000/works/1","http://127.0.0.1:00000/works/2","http://127.0.0.1:00000/works/3","http://127.0.0.1:00000/works/4","http://127.0.0.1:00000/works/5","http://127.0.0.1:00000/works/6","http://127.0.0.1:00000/works/7","http://127.0.0.1:00000/works/8"],"artist":["Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga","Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga"],"price":["$137.50","$175.00","$212.50","$250.00","$287.50","$325.00","$362.50","$400.00"],"date":["2025-12-30","2025-12-29","2025-12-28","2025-12-27","2025-12-26","2025-12-25","2025-12-24","2025-12-23"]},"places":{"title":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"link":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"artist":{"caption":[],"unit":[],"marks":["artist"],"struck":false,"spot":[2]},"price":{"caption":[],"unit":[],"marks":["price"],"struck":false,"spot":[3]},"date":{"caption":[],"unit":[],"marks":["date"],"struck":false,"spot":[4]}},"markup":{"div.card 0":1.0,"h3 0":1.0,"a 0":1.0,"span.artist 0":1.0,"span.price 0":1.0,"span.date 0":1.0},"neighbours":[],"other_prices":[],"page_one":4,"pages":2,"total":8,"filled":{"title":8,"link":8,"artist":8,"price":8,"date":8},"fingerprint":"c6d67bd90394cc55a6169af7"},"gappy":[],"superseded":[]}',NULL,'{"enabled":true,"cron":"0 9 1 1 *","timezone":"Europe/Berlin","next_run":"2027-01-01T08:00:00Z"}','{"url":"http://127.0.0.1:00000/hook","access":{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null}}','active','dataset_1a2cb88a0f35be8998d1115',2,'2026-12-31 09:57:38.560495','2026-12-31 09:57:44.663344');
INSERT INTO "recipes" VALUES('recipe_1a2cb88b82352c145ced50f','local','advised',0,NULL,'source_1a2cb88a0711f968d99e13f',2,'http://127.0.0.1:00000/list','{"urls":[],"each":{},"fill":{},"page_count":1,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null}',NULL,NULL,'{"memory":{"rows":[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":"$137.50","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":"$175.00","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":"$212.50","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":"$250.00","date":"2025-12-27"}],"examples":{"title":["Orchard in fog, no. 1","Viaduct after rain, no. 2","Lantern by night, no. 3","Meadow under snow, no. 4"],"link":["http://127.0.0.1:00000/works/1","http://127.0.0.1:00000/works/2","http://127.0.0.1:00000/works/3","http://127.0.0.1:00000/works/4"],"artist":["Tomás Brel","Noor Hadid","Åsa Lindqvist","Ines Varga"],"price":["$137.50","$175.00","$212.50","$250.00"],"date":["2025-12-30","2025-12-29","2025-12-28","2025-12-27"]},"places":{"title":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"link":{"caption":[],"unit":[],"marks":[],"struck":false,"spot":[1,1]},"artist":{"caption":[],"unit":[],"marks":["artist"],"struck":false,"spot":[2]},"price":{"caption":[],"unit":[],"marks":["price"],"struck":false,"spot":[3]},"date":{"caption":[],"unit":[],"marks":["date"],"struck":false,"spot":[4]}},"markup":{"div.card 0":1.0,"h3 0":1.0,"a 0":1.0,"span.artist 0":1.0,"span.price 0":1.0,"span.date 0":1.0},"neighbours":[],"other_prices":[],"page_one":4,"pages":1,"total":4,"filled":{"title":4,"link":4,"artist":4,"price":4,"date":4},"fingerprint":"c6d67bd90394cc55a6169af7"},"gappy":[],"superseded":[]}',NULL,NULL,NULL,'active','dataset_1a2cb88b8241c1df8f1fea3',1,'2026-12-31 09:57:44.610913','2026-12-31 09:57:44.641359');
INSERT INTO "recipes" VALUES('recipe_1a2cb88cf282ef8414998f3','local','interrupted',0,NULL,'source_1a2cb88a0711f968d99e13f',1,'http://127.0.0.1:00000/list','{"urls":[],"each":{},"fill":{},"page_count":null,"item_count":null,"date_range":null,"columns":null,"renames":{},"rename_history":[],"example_fields":[],"rules":[],"date_order":null,"include_raw_content":false,"check_total":true,"deduplicate":true,"deduplicate_field":null,"details":false,"detail_columns":null}','{"engine":null,"rate_limit":{"delay_ms":0,"max_concurrent":1},"retry":{"max_attempts":3,"backoff_ms":2000},"timeout_ms":30000,"obey_robots":true}','{"home":"http://127.0.0.1:00000","granted":true,"headers":{},"cookies":{},"proxy":null,"others":[],"login":null,"login_url":null,"local_login":null}',NULL,NULL,NULL,NULL,NULL,NULL,'active',NULL,1,'2026-12-31 09:57:50.504238','2026-12-31 09:57:50.504238');
CREATE TABLE review_rules (
	id TEXT NOT NULL, 
	entity_type TEXT, 
	conditions JSON NOT NULL, 
	created_by TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_review_rules PRIMARY KEY (id)
);
INSERT INTO "review_rules" VALUES('rule_1a2cb88c8b03efaa0dfc2e5','events','{"min_confidence":0.5,"methods":[],"having":[]}','local','2026-12-31 09:57:48.848395');
CREATE TABLE secret_links (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	secret_hash TEXT NOT NULL, 
	selection JSON NOT NULL, 
	label TEXT, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT pk_secret_links PRIMARY KEY (id), 
	CONSTRAINT uq_secret_links_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "secret_links" VALUES('pub_1a2cb88ceeb237344253cf7','local','c26dab3a26a6ee9ba1ba0ee5bf387fa5e39ed2cce0379a7a24d708cdbe3b332e','{"kind":"golden","subject":"events","format":"ics","where":["status = scheduled"],"sort":null}',NULL,'2026-12-31 09:57:50.443242',NULL);
CREATE TABLE site_logins (
	user_id TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	cookies JSON NOT NULL, 
	saved_at DATETIME NOT NULL, 
	CONSTRAINT pk_site_logins PRIMARY KEY (user_id, origin)
);
INSERT INTO "site_logins" VALUES('local','https://members.example.org','[{"name":"session","value":"1","expires":null}]','2026-12-31 09:57:50.453667');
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
INSERT INTO "source_samples" VALUES('source_1a2cb88a0711f968d99e13f',1,'local','### [Orchard in fog, no. 1](http://127.0.0.1:00000/works/1)

Tomás Brel $137.50 2025-12-30

### [Viaduct after rain, no. 2](http://127.0.0.1:00000/works/2)

Noor Hadid $175.00 2025-12-29

### [Lantern by night, no. 3](http://127.0.0.1:00000/works/3)

Åsa Lindqvist $212.50 2025-12-28

### [Meadow under snow, no. 4](http://127.0.0.1:00000/works/4)

Ines Varga $250.00 2025-12-27','<div class="card" style="height:90px"><h3><a href="/works/1">Orchard in fog, no. 1</a></h3><span class="artist">Tomás Brel</span> <span class="price">$137.50</span> <span class="date">2025-12-30</span></div><div class="card" style="height:90px"><h3><a href="/works/2">Viaduct after rain, no. 2</a></h3><span class="artist">Noor Hadid</span> <span class="price">$175.00</span> <span class="date">2025-12-29</span></div><div class="card" style="height:90px"><h3><a href="/works/3">Lantern by night, no.','[{"title":"Orchard in fog, no. 1","link":"http://127.0.0.1:00000/works/1","artist":"Tomás Brel","price":137.5,"currency":"USD","date":"2025-12-30"},{"title":"Viaduct after rain, no. 2","link":"http://127.0.0.1:00000/works/2","artist":"Noor Hadid","price":175.0,"currency":"USD","date":"2025-12-29"},{"title":"Lantern by night, no. 3","link":"http://127.0.0.1:00000/works/3","artist":"Åsa Lindqvist","price":212.5,"currency":"USD","date":"2025-12-28"},{"title":"Meadow under snow, no. 4","link":"http://127.0.0.1:00000/works/4","artist":"Ines Varga","price":250.0,"currency":"USD","date":"2025-12-27"}]',NULL);
INSERT INTO "source_samples" VALUES('source_1a2cb88a0711f968d99e13f',2,'local','### [Orchard in fog, no. 1](http://127.0.0.1:00000/works/1)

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
INSERT INTO "source_versions" VALUES('source_1a2cb88a0711f968d99e13f',1,'{"item_selector":null,"next_selector":null,"engine":null,"model":null,"prompt":null}','{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:38Z","analyzer_version":"0.1.0","model_used":null}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null}','{"status":"validated","test_runs":2,"success_rate":1.0,"last_validated":"2026-12-31T09:57:38Z","issues":[]}','2026-12-31 09:57:38.545676');
INSERT INTO "source_versions" VALUES('source_1a2cb88a0711f968d99e13f',2,'{"item_selector":null,"next_selector":null,"engine":null,"model":"anthropic:claude-haiku-4-5","prompt":null}','{"engine":"http","pagination":{"strategy":"next_link","confidence":"high","limit_strategy":"end_condition","navigation_schema":{"item_selector":"div.card","item_span":1,"hidden_selector":null,"next_selector":"a.next","href_template":"http://127.0.0.1:00000/list?page={page}","page_param":"page","start_page":1,"scroll_target":null,"end_condition":"no_next_link"},"ai_analysis":{"description":"A link leads from each page to the next. Page one has 4 items. The built-in analysis did the work, and the model anthropic:claude-haiku-4-5 changed nothing.","pagination_type_reasoning":"The link led to http://127.0.0.1:00000/list?page=2, which has new items.","special_notes":null,"analyzed_at":"2026-12-31T09:57:44Z","analyzer_version":"0.1.0","model_used":"anthropic:claude-haiku-4-5"}},"content_structure":{"typical_fields":[{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"title","selector":"h3 a","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"url","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"link","selector":"h3 a","attribute":"href","pattern":null,"path":null,"multiple":false,"usual":true,"unique":true,"late":false,"role":null,"tokens":[]},{"type":"string","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"artist","selector":".artist","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"number","decimal":".","date_order":null,"unit":null,"money":true,"relative":false,"accounting":false,"name":"price","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"currency","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"currency","selector":".price","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]},{"type":"date","decimal":null,"date_order":null,"unit":null,"money":false,"relative":false,"accounting":false,"name":"date","selector":".date","attribute":null,"pattern":null,"path":null,"multiple":false,"usual":true,"unique":false,"late":false,"role":null,"tokens":[]}],"items_per_page":4,"ai_detected":false},"api":null}','{"status":"validated","test_runs":1,"success_rate":1.0,"last_validated":"2026-12-31T09:57:44Z","issues":[]}','2026-12-31 09:57:44.596724');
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
INSERT INTO "sources" VALUES('source_1a2cb88a0711f968d99e13f','3575d14e1bdec25fe0a8aad1185d23d26dece971ba30695512aba87ac380e89e','http://127.0.0.1:00000/list','http://127.0.0.1:00000/list',2,3,5,20,'2026-12-31 09:57:44.640029','local','2026-12-31 09:57:38.545676','2026-12-31 09:57:44.596724');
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
INSERT INTO "tokens" VALUES('token_1a2cb88cea90f7b7721ce33','curator','7dfae91f8722fceaab7bb3132e933582f0a558a33409a13517e75cb2fa2f2530','laptop','2026-12-31 09:57:50.377623',NULL);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	process TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (id)
);
CREATE TABLE workspace_settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_workspace_settings PRIMARY KEY (name)
);
INSERT INTO "workspace_settings" VALUES('merge_votes','1');
CREATE INDEX ix_jobs_parent_id ON jobs (parent_id);
CREATE INDEX ix_jobs_status ON jobs (status);
CREATE INDEX ix_model_replies_created_at ON model_replies (created_at);
CREATE INDEX ix_model_calls_job_id ON model_calls (job_id);
CREATE INDEX ix_model_calls_created_at ON model_calls (created_at);
CREATE INDEX ix_collect_sources_status ON collect_sources (status);
CREATE INDEX ix_collect_sources_taken_by ON collect_sources (taken_by);
CREATE INDEX ix_collect_sources_added_at ON collect_sources (added_at);
CREATE INDEX ix_classify_candidates_collect_relevancy ON classify_candidates (collect_relevancy);
CREATE INDEX ix_classify_candidates_taken_by ON classify_candidates (taken_by);
CREATE INDEX ix_classify_candidates_added_at ON classify_candidates (added_at);
CREATE INDEX ix_classify_candidates_status ON classify_candidates (status);
CREATE INDEX ix_entities_golden_id ON entities (golden_id);
CREATE INDEX ix_entities_entity_type_review_status ON entities (entity_type, review_status);
CREATE INDEX ix_entities_origin_hash_entity_type ON entities (origin_hash, entity_type);
CREATE INDEX ix_entities_group_id ON entities (group_id);
CREATE INDEX ix_audit_log_undoes ON audit_log (undoes);
CREATE INDEX ix_recipes_source_id ON recipes (source_id);
CREATE INDEX ix_job_log_job_id ON job_log (job_id);
CREATE INDEX ix_discovered_urls_job_id_status_priority_position ON discovered_urls (job_id, status, priority, position);
CREATE INDEX ix_discovered_urls_page_hash ON discovered_urls (page_hash);
CREATE INDEX ix_collect_links_best_relevancy ON collect_links (best_relevancy);
CREATE INDEX ix_collect_links_ai_safety_relevancy ON collect_links (ai_safety_relevancy);
CREATE INDEX ix_collect_links_source_url ON collect_links (source_url);
CREATE INDEX ix_collect_links_promoted_to_classify ON collect_links (promoted_to_classify);
CREATE INDEX ix_collect_sightings_source_url ON collect_sightings (source_url);
CREATE INDEX ix_collect_sightings_best ON collect_sightings (resource_key, relevancy DESC, precedence);
CREATE INDEX ix_collect_sightings_first ON collect_sightings (resource_key, precedence);
CREATE INDEX ix_observations_entity_id ON observations (entity_id);
CREATE INDEX ix_job_entities_entity_id ON job_entities (entity_id);
CREATE INDEX ix_entity_links_entity_type_curator_decision_similarity_score ON entity_links (entity_type, curator_decision, similarity_score);
CREATE INDEX ix_entity_links_source_b_id ON entity_links (source_b_id);
CREATE INDEX ix_golden_records_anchor_id ON golden_records (anchor_id);
CREATE INDEX ix_golden_records_entity_type_status_sort_key ON golden_records (entity_type, status, sort_key);
CREATE INDEX ix_datasets_recipe_id ON datasets (recipe_id);
CREATE VIEW extracted_artists AS SELECT id, page_url, json_extract(fields, '$.name') AS name, json_extract(fields, '$.bio') AS bio, json_extract(fields, '$.website') AS website, json_extract(fields, '$.socials') AS socials, json_extract(fields, '$.birth_year') AS birth_year, json_extract(fields, '$.death_year') AS death_year, json_extract(fields, '$.nationality') AS nationality, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'artists';
CREATE VIEW artist_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'artists';
CREATE VIEW golden_artists AS SELECT id AS entity_id, json_extract(fields, '$.name') AS name, json_extract(fields, '$.bio') AS bio, json_extract(fields, '$.website') AS website, json_extract(fields, '$.socials') AS socials, json_extract(fields, '$.birth_year') AS birth_year, json_extract(fields, '$.death_year') AS death_year, json_extract(fields, '$.nationality') AS nationality, source_count, updated_at FROM golden_records WHERE entity_type = 'artists' AND status = 'active';
CREATE VIEW extracted_galleries AS SELECT id, page_url, json_extract(fields, '$.name') AS name, json_extract(fields, '$.description') AS description, json_extract(fields, '$.address') AS address, json_extract(fields, '$.website') AS website, json_extract(fields, '$.phone') AS phone, json_extract(fields, '$.email') AS email, json_extract(fields, '$.socials') AS socials, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'galleries';
CREATE VIEW gallery_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'galleries';
CREATE VIEW golden_galleries AS SELECT id AS entity_id, json_extract(fields, '$.name') AS name, json_extract(fields, '$.description') AS description, json_extract(fields, '$.address') AS address, json_extract(fields, '$.website') AS website, json_extract(fields, '$.phone') AS phone, json_extract(fields, '$.email') AS email, json_extract(fields, '$.socials') AS socials, source_count, updated_at FROM golden_records WHERE entity_type = 'galleries' AND status = 'active';
CREATE VIEW extracted_events AS SELECT id, page_url, json_extract(fields, '$.title') AS title, json_extract(fields, '$.description') AS description, json_extract(fields, '$.venue_name') AS venue_name, json_extract(fields, '$.start_ts') AS start_ts, json_extract(fields, '$.end_ts') AS end_ts, json_extract(fields, '$.doors_ts') AS doors_ts, json_extract(fields, '$.timezone') AS timezone, json_extract(fields, '$.url') AS url, json_extract(fields, '$.participants') AS participants, json_extract(fields, '$.status') AS status, review_status, reviewed_at, created_at, updated_at FROM entities WHERE entity_type = 'events';
CREATE VIEW event_links AS SELECT link_id, source_a_id, source_b_id, similarity_score, reasons, curator_decision, curator_notes FROM entity_links WHERE entity_type = 'events';
CREATE VIEW golden_events AS SELECT id AS entity_id, json_extract(fields, '$.title') AS title, json_extract(fields, '$.description') AS description, json_extract(fields, '$.venue_name') AS venue_name, json_extract(fields, '$.start_ts') AS start_ts, json_extract(fields, '$.end_ts') AS end_ts, json_extract(fields, '$.doors_ts') AS doors_ts, json_extract(fields, '$.timezone') AS timezone, json_extract(fields, '$.url') AS url, json_extract(fields, '$.participants') AS participants, json_extract(fields, '$.status') AS status, json_extract(fields, '$.venue_name') AS venue_text, source_count, updated_at FROM golden_records WHERE entity_type = 'events' AND status = 'active';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('audit_log',8);
COMMIT;
