BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE decisions (
	id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	who TEXT NOT NULL, 
	made_at DATETIME NOT NULL, 
	summary TEXT NOT NULL, 
	undone_by TEXT, 
	undone_at DATETIME, 
	file_key TEXT NOT NULL, 
	feed_id INTEGER, 
	file_hints TEXT NOT NULL, 
	feed_hints TEXT NOT NULL, 
	part TEXT NOT NULL, 
	layout TEXT, 
	untouched TEXT NOT NULL, 
	memo TEXT, 
	family TEXT, 
	unseen BOOLEAN NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (id), 
	CONSTRAINT fk_decisions_feed_id FOREIGN KEY(feed_id) REFERENCES feeds (id)
);
INSERT INTO "decisions" VALUES(1,'accept','reviewer','2027-01-02 05:33:31.529892','Month first',NULL,NULL,'76bef569bdef0c8a9c661ed2ea1a7aea',1,'{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{"":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}},"tables":{"1":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{"delivered_on":{"name":null,"type":null,"date_order":"mdy","decimal":null,"missing":null}},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}}}','{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":"mdy","usual_decimal":null,"answers":{},"parts":{},"tables":{}}','','{"context":[],"header":[1],"first":2,"last":9,"subheaders":[],"footnotes":[],"skipped":[],"columns":null}','[]','{"part":[],"dialect":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}},"pattern":{"lanes":[[null,[{"text":"delivery|delivered on|depot|pallets","role":"header","table":0},{"table":0,"data":["tntn"],"subheaders":[],"known":{},"total":null}]]]},"tables":[0],"format":1}','larkfield.deliveries',0);
CREATE TABLE drops (
	id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	source TEXT NOT NULL, 
	path TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	CONSTRAINT pk_drops PRIMARY KEY (id), 
	CONSTRAINT uq_drops_url UNIQUE (url)
);
INSERT INTO "drops" VALUES(1,'memory://drops/larkfield/deliveries.csv','memory://drops','larkfield/deliveries.csv','265:1798868009.238112:1798868009.238112','83a6091b6c952462a3aebc155dafa2e7e5f3e52cda158785a247f6a8c4db3f94');
INSERT INTO "drops" VALUES(2,'memory://drops/larkfield/stock_levels.csv','memory://drops','larkfield/stock_levels.csv','212:1798868009.238276:1798868009.238276','fe62de8b3ec51532dea36c5f0081c2bda378ad92cb1585e20591ad0ae5538e6a');
INSERT INTO "drops" VALUES(3,'memory://drops/larkfield/2026/sales_2026-01.csv','memory://drops','larkfield/2026/sales_2026-01.csv','1074:1798868009.238429:1798868009.238429','282b7cc008e09924d7a10222d458b01595ab0107f59dbdf0bf1632026193753c');
INSERT INTO "drops" VALUES(4,'memory://drops/larkfield/2026/sales_2026-02.csv','memory://drops','larkfield/2026/sales_2026-02.csv','1074:1798868009.23849:1798868009.23849','282b7cc008e09924d7a10222d458b01595ab0107f59dbdf0bf1632026193753c');
CREATE TABLE feeds (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	family TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	revision TEXT, 
	loaded_revision TEXT, 
	row_count BIGINT NOT NULL, 
	error TEXT, 
	CONSTRAINT pk_feeds PRIMARY KEY (id), 
	CONSTRAINT uq_feeds_name UNIQUE (name)
);
INSERT INTO "feeds" VALUES(1,'larkfield.deliveries','larkfield.deliveries','append','[]','66b9dd1a77e0418d','66b9dd1a77e0418d',8,NULL);
INSERT INTO "feeds" VALUES(2,'larkfield.sales','larkfield.sales','append','[]','639f76c1f0d5497e','639f76c1f0d5497e',12,NULL);
CREATE TABLE files (
	id INTEGER NOT NULL, 
	drop_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	path TEXT NOT NULL, 
	sha256 TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	arrived_at DATETIME NOT NULL, 
	state TEXT NOT NULL, 
	round INTEGER NOT NULL, 
	cause TEXT, 
	message TEXT, 
	reading TEXT, 
	spools TEXT NOT NULL, 
	corrects INTEGER, 
	current BOOLEAN NOT NULL, 
	replaced BOOLEAN NOT NULL, 
	retracted BOOLEAN NOT NULL, 
	pruned BOOLEAN NOT NULL, 
	CONSTRAINT pk_files PRIMARY KEY (id), 
	CONSTRAINT fk_files_drop_id FOREIGN KEY(drop_id) REFERENCES drops (id)
);
INSERT INTO "files" VALUES(1,1,'76bef569bdef0c8a9c661ed2ea1a7aea','larkfield/deliveries.csv','83a6091b6c952462a3aebc155dafa2e7e5f3e52cda158785a247f6a8c4db3f94',265,'2027-01-02 05:33:29.845796','gated',1,NULL,NULL,'{"parts":[{"name":"","dialect":{"encoding":"utf-8","delimiter":",","quote":"\"","escape":""},"row_count":9,"accounting":{"header":1,"data":8},"error":null,"cause":null}],"tables":[{"number":1,"part":"","layout":{"context":[],"header":[1],"first":2,"last":9,"subheaders":[],"footnotes":[],"skipped":[],"columns":null},"layout_confidence":0.9941,"rivals":[],"doubts":[],"columns":[{"name":"delivery","key":"delivery","title":"Delivery","path":["Delivery"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"delivered_on","key":"delivered_on","title":"Delivered on","path":["Delivered on"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":"mdy","decimal":null,"notes":[],"meaning":null},{"name":"depot","key":"depot","title":"Depot","path":["Depot"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"pallets","key":"pallets","title":"Pallets","path":["Pallets"],"position":4,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null}],"row_count":8,"title":"","context":[],"footnotes":[],"period":null,"totals":[],"regions":[],"prose":[],"prose_after":[]}]}','["5f6419c55a6ab76a2c1a2eae0e97da7a"]',NULL,1,0,0,0);
INSERT INTO "files" VALUES(2,2,'abfda84cd1d7f89f8c5570000c7acd81','larkfield/stock_levels.csv','fe62de8b3ec51532dea36c5f0081c2bda378ad92cb1585e20591ad0ae5538e6a',212,'2027-01-02 05:33:29.845805','refused',0,'html','larkfield/stock_levels.csv is a web page (HTML), perhaps an error page saved by a download. Fetch it again, or export its table as CSV.',NULL,'[]',NULL,1,0,0,0);
INSERT INTO "files" VALUES(3,3,'0beb9abbbf639941d05d33f9b80fa1ea','larkfield/2026/sales_2026-01.csv','282b7cc008e09924d7a10222d458b01595ab0107f59dbdf0bf1632026193753c',1074,'2027-01-02 05:33:29.845807','gated',0,NULL,NULL,'{"parts":[{"name":"","dialect":{"encoding":"utf-8","delimiter":",","quote":"\"","escape":""},"row_count":20,"accounting":{"context":2,"header":1,"data":12,"footnote":2,"total":1,"blank":2},"error":null,"cause":null}],"tables":[{"number":1,"part":"","layout":{"context":[1,2],"header":[4],"first":5,"last":17,"subheaders":[],"footnotes":[19,20],"skipped":[],"columns":null},"layout_confidence":0.9882,"rivals":[],"doubts":[],"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"row_count":12,"title":"Larkfield Wholesale Ltd","context":["Larkfield Wholesale Ltd","Sales by order, January 2026"],"footnotes":["Note: amounts exclude VAT.","Source: Larkfield order system"],"period":"2026-01","totals":[{"row":17,"label":"Total","sums":{"amount":"7206.75"}}],"regions":[],"prose":[],"prose_after":[]}]}','["ee09d11125839fdbd9a344f8e621d46d"]',NULL,1,0,0,0);
INSERT INTO "files" VALUES(4,4,'f1d27cceb329358d50506819e36e52fe','larkfield/2026/sales_2026-02.csv','282b7cc008e09924d7a10222d458b01595ab0107f59dbdf0bf1632026193753c',1074,'2027-01-02 05:33:29.845809','gated',0,NULL,NULL,'{"parts":[{"name":"","dialect":{"encoding":"utf-8","delimiter":",","quote":"\"","escape":""},"row_count":20,"accounting":{"context":2,"header":1,"data":12,"footnote":2,"total":1,"blank":2},"error":null,"cause":null}],"tables":[{"number":1,"part":"","layout":{"context":[1,2],"header":[4],"first":5,"last":17,"subheaders":[],"footnotes":[19,20],"skipped":[],"columns":null},"layout_confidence":0.9882,"rivals":[],"doubts":[],"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"row_count":12,"title":"Larkfield Wholesale Ltd","context":["Larkfield Wholesale Ltd","Sales by order, January 2026"],"footnotes":["Note: amounts exclude VAT.","Source: Larkfield order system"],"period":"2026-01","totals":[{"row":17,"label":"Total","sums":{"amount":"7206.75"}}],"regions":[],"prose":[],"prose_after":[]}]}','["ee09d11125839fdbd9a344f8e621d46d"]',NULL,1,0,0,0);
CREATE TABLE learned_models (
	id INTEGER NOT NULL, 
	made_at DATETIME NOT NULL, 
	sha256 TEXT NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_learned_models PRIMARY KEY (id)
);
CREATE TABLE spools (
	id TEXT NOT NULL, 
	fingerprints BLOB NOT NULL, 
	CONSTRAINT pk_spools PRIMARY KEY (id)
);
INSERT INTO "spools" VALUES('1f19b66d5f0c1e4dc31df887f1dcd8ed',X'00AA1E71E31409AFEEEE04F4EDB7B13BC1920F48A7094B55FD8C3A5D41EA480BEE0619CF522A9945D3A4C7028B181E1D6F97F90E389A46EEBC05A701E0735A09E5');
INSERT INTO "spools" VALUES('ee09d11125839fdbd9a344f8e621d46d',X'004D7FF413D09C2E7EFB5A56E637B821AD7D73A70B2F7B4F2C1E91587CD70F47D0D003559838B9631094BF5425648DF88695E9609172EBE413B0D930A9BDF18F55B403783D800D6F56BB500352EACA6ADB36DD77C005E103DA74693B2FD2A8448F');
INSERT INTO "spools" VALUES('5f6419c55a6ab76a2c1a2eae0e97da7a',X'00AA1E71E31409AFEEEE04F4EDB7B13BC1920F48A7094B55FD8C3A5D41EA480BEE0619CF522A9945D3A4C7028B181E1D6F97F90E389A46EEBC05A701E0735A09E5');
CREATE TABLE tables (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	file_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	feed_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	verdict TEXT NOT NULL, 
	cause TEXT, 
	reason TEXT, 
	notices TEXT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	layout_key TEXT NOT NULL, 
	decision_id INTEGER, 
	guided BOOLEAN NOT NULL, 
	reading TEXT, 
	hints TEXT NOT NULL, 
	own_doubts INTEGER NOT NULL, 
	shape TEXT, 
	spool_id TEXT, 
	row_count BIGINT NOT NULL, 
	omitted BLOB NOT NULL, 
	covers TEXT NOT NULL, 
	load TEXT, 
	loaded_at DATETIME, 
	displaced BOOLEAN NOT NULL, 
	CONSTRAINT fk_tables_decision_id FOREIGN KEY(decision_id) REFERENCES decisions (id), 
	CONSTRAINT fk_tables_feed_id FOREIGN KEY(feed_id) REFERENCES feeds (id), 
	CONSTRAINT fk_tables_file_id FOREIGN KEY(file_id) REFERENCES files (id), 
	CONSTRAINT fk_tables_spool_id FOREIGN KEY(spool_id) REFERENCES spools (id), 
	CONSTRAINT uq_tables_file_id UNIQUE (file_id, number)
);
INSERT INTO "tables" VALUES(1,1,1,1,3,'accepted',NULL,NULL,'[]',0.9941,'f5f531f6d767bfee',1,1,'{"number":1,"part":"","layout":{"context":[],"header":[1],"first":2,"last":9,"subheaders":[],"footnotes":[],"skipped":[],"columns":null},"layout_confidence":0.9941,"rivals":[],"doubts":[],"columns":[{"name":"delivery","key":"delivery","title":"Delivery","path":["Delivery"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"delivered_on","key":"delivered_on","title":"Delivered on","path":["Delivered on"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":"mdy","decimal":null,"notes":[],"meaning":null},{"name":"depot","key":"depot","title":"Depot","path":["Depot"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"pallets","key":"pallets","title":"Pallets","path":["Pallets"],"position":4,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null}],"row_count":8,"title":"","context":[],"footnotes":[],"period":null,"totals":[],"regions":[],"prose":[],"prose_after":[]}','{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{"":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}},"tables":{"1":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{"delivered_on":{"name":null,"type":null,"date_order":"mdy","decimal":null,"missing":null}},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}}}',0,'{"columns":[{"name":"delivery","key":"delivery","title":"Delivery","path":["Delivery"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"delivered_on","key":"delivered_on","title":"Delivered on","path":["Delivered on"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":"mdy","decimal":null,"notes":[],"meaning":null},{"name":"depot","key":"depot","title":"Depot","path":["Depot"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"pallets","key":"pallets","title":"Pallets","path":["Pallets"],"position":4,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null}],"subject":[]}','5f6419c55a6ab76a2c1a2eae0e97da7a',8,X'','[]','f97c0930140f5047','2027-01-02 05:33:31.755344',0);
INSERT INTO "tables" VALUES(2,3,1,2,0,'accepted',NULL,NULL,'[]',0.9882,'45a9a33bdf6b09f8',NULL,0,'{"number":1,"part":"","layout":{"context":[1,2],"header":[4],"first":5,"last":17,"subheaders":[],"footnotes":[19,20],"skipped":[],"columns":null},"layout_confidence":0.9882,"rivals":[],"doubts":[],"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"row_count":12,"title":"Larkfield Wholesale Ltd","context":["Larkfield Wholesale Ltd","Sales by order, January 2026"],"footnotes":["Note: amounts exclude VAT.","Source: Larkfield order system"],"period":"2026-01","totals":[{"row":17,"label":"Total","sums":{"amount":"7206.75"}}],"regions":[],"prose":[],"prose_after":[]}','{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}',0,'{"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"subject":["larkfield","wholesale","ltd"]}','ee09d11125839fdbd9a344f8e621d46d',12,X'','[]','f4b1f22e72a09c72','2027-01-02 05:33:31.400248',0);
INSERT INTO "tables" VALUES(3,4,1,2,0,'held','duplicate','All its 12 rows are in larkfield.sales already.','[]',0.5,'45a9a33bdf6b09f8',NULL,1,'{"number":1,"part":"","layout":{"context":[1,2],"header":[4],"first":5,"last":17,"subheaders":[],"footnotes":[19,20],"skipped":[],"columns":null},"layout_confidence":0.9882,"rivals":[],"doubts":[{"kind":"duplicate","message":"All its 12 rows are in larkfield.sales already.","rows":[],"column":null,"options":[{"label":"It is a second download: load none of its rows","hints":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{"duplicate":"skip"},"parts":{},"tables":{}}},{"label":"It is a snapshot, or the repeats are real: load every row","hints":{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{"duplicate":"keep"},"parts":{},"tables":{}}}]}],"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"row_count":12,"title":"Larkfield Wholesale Ltd","context":["Larkfield Wholesale Ltd","Sales by order, January 2026"],"footnotes":["Note: amounts exclude VAT.","Source: Larkfield order system"],"period":"2026-01","totals":[{"row":17,"label":"Total","sums":{"amount":"7206.75"}}],"regions":[],"prose":[],"prose_after":[]}','{"encoding":null,"delimiter":null,"quote":null,"escape":null,"stray_quotes":null,"layouts":null,"repairs":{},"totals":{},"date_order":null,"decimal":null,"columns":{},"usual_date_order":null,"usual_decimal":null,"answers":{},"parts":{},"tables":{}}',0,'{"columns":[{"name":"order","key":"order","title":"Order","path":["Order"],"position":1,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"order_date","key":"order_date","title":"Order date","path":["Order date"],"position":2,"type":"date","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"store","key":"store","title":"Store","path":["Store"],"position":3,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"sku","key":"sku","title":"SKU","path":["SKU"],"position":4,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"product","key":"product","title":"Product","path":["Product"],"position":5,"type":"text","digits":0,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"quantity","key":"quantity","title":"Quantity","path":["Quantity"],"position":6,"type":"integer","digits":2,"decimals":0,"unit":null,"date_order":null,"decimal":null,"notes":[],"meaning":null},{"name":"amount","key":"amount","title":"Amount","path":["Amount"],"position":7,"type":"decimal","digits":4,"decimals":2,"unit":"£","date_order":null,"decimal":".","notes":[],"meaning":{"scale":null,"kind":null,"currency":"GBP","physical_unit":null,"quotes":["£"],"stated_scale":null,"stated_currency":"GBP"}}],"subject":["larkfield","wholesale","ltd"]}','ee09d11125839fdbd9a344f8e621d46d',12,X'','[]',NULL,NULL,0);
CREATE INDEX ix_drops_path ON drops (path);
CREATE INDEX ix_drops_sha256 ON drops (sha256);
CREATE INDEX ix_drops_source ON drops (source);
CREATE INDEX ix_feeds_family ON feeds (family);
CREATE INDEX ix_decisions_family ON decisions (family);
CREATE INDEX ix_decisions_feed_id ON decisions (feed_id);
CREATE INDEX ix_decisions_file_key ON decisions (file_key);
CREATE INDEX ix_files_corrects ON files (corrects);
CREATE INDEX ix_files_drop_id ON files (drop_id);
CREATE INDEX ix_files_key ON files ("key");
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_files_state ON files (state);
CREATE INDEX ix_tables_decision_id ON tables (decision_id);
CREATE INDEX ix_tables_feed_id ON tables (feed_id);
CREATE INDEX ix_tables_layout_key ON tables (layout_key);
CREATE INDEX ix_tables_load ON tables (load);
CREATE INDEX ix_tables_spool_id ON tables (spool_id);
CREATE INDEX ix_tables_verdict ON tables (verdict);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tables',3);
COMMIT;
