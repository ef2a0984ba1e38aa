--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: released_store; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA released_store;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: access_lock; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.access_lock (
    id bigint NOT NULL
);


--
-- Name: api_keys; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.api_keys (
    id text NOT NULL,
    user_id bigint NOT NULL,
    hash text NOT NULL,
    note text NOT NULL,
    created bigint NOT NULL,
    expires bigint NOT NULL
);


--
-- Name: assets; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.assets (
    id bigint NOT NULL,
    folder text NOT NULL,
    folder_key text NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL,
    type text NOT NULL,
    description text NOT NULL,
    value text NOT NULL,
    sealed text NOT NULL,
    key_id text NOT NULL,
    updated bigint NOT NULL,
    version bigint NOT NULL
);


--
-- Name: assets_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.assets ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.assets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: audit; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.audit (
    id bigint NOT NULL,
    queue_id bigint NOT NULL,
    item_id bigint NOT NULL,
    at bigint NOT NULL,
    who text NOT NULL,
    action text NOT NULL,
    detail text NOT NULL
);


--
-- Name: audit_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: bots; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.bots (
    name text NOT NULL,
    steps text DEFAULT ''::text NOT NULL,
    workflows text DEFAULT ''::text NOT NULL,
    outputs text DEFAULT ''::text NOT NULL
);


--
-- Name: commits; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.commits (
    slot bigint NOT NULL,
    nonce bigint NOT NULL,
    signed bigint NOT NULL
);


--
-- Name: items; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.items (
    id bigint NOT NULL,
    queue_id bigint NOT NULL,
    status text NOT NULL,
    turn bigint NOT NULL,
    place bigint NOT NULL,
    token bigint DEFAULT 0 NOT NULL,
    job_id bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    guid text NOT NULL,
    chain_key text NOT NULL,
    root_id bigint DEFAULT 0 NOT NULL,
    ancestor_id bigint DEFAULT 0 NOT NULL,
    reference text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    comment text DEFAULT ''::text NOT NULL,
    tags text DEFAULT ''::text NOT NULL,
    priority text DEFAULT 'Normal'::text NOT NULL,
    deadline bigint DEFAULT 0 NOT NULL,
    not_before bigint DEFAULT 0 NOT NULL,
    postponed boolean DEFAULT false NOT NULL,
    progress text DEFAULT ''::text NOT NULL,
    retry bigint DEFAULT 0 NOT NULL,
    spent bigint DEFAULT 0 NOT NULL,
    resumes bigint DEFAULT 0 NOT NULL,
    manual boolean DEFAULT false NOT NULL,
    workflow text DEFAULT ''::text NOT NULL,
    bot text DEFAULT ''::text NOT NULL,
    outcome text DEFAULT ''::text NOT NULL,
    step text DEFAULT ''::text NOT NULL,
    code text DEFAULT ''::text NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    exhausted boolean DEFAULT false NOT NULL,
    unverified boolean DEFAULT false NOT NULL,
    resolution text DEFAULT ''::text NOT NULL,
    review text DEFAULT ''::text NOT NULL,
    fallout text DEFAULT ''::text NOT NULL,
    once boolean DEFAULT false NOT NULL,
    once_job bigint DEFAULT 0 NOT NULL,
    ident text DEFAULT ''::text NOT NULL,
    sheet_row bigint DEFAULT 0 NOT NULL,
    may_repeat boolean DEFAULT false NOT NULL,
    edited_from text DEFAULT ''::text NOT NULL,
    created bigint NOT NULL,
    started bigint DEFAULT 0 NOT NULL,
    ended bigint DEFAULT 0 NOT NULL,
    updated bigint NOT NULL,
    data text NOT NULL,
    new_data text DEFAULT ''::text NOT NULL,
    output text DEFAULT ''::text NOT NULL,
    checkpoints text DEFAULT ''::text NOT NULL,
    attempts text DEFAULT ''::text NOT NULL
)
WITH (fillfactor='50', autovacuum_vacuum_scale_factor='0.02');


--
-- Name: items_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.items ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.items_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: jobs; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.jobs (
    id bigint NOT NULL,
    guid text NOT NULL,
    queue_id bigint NOT NULL,
    bot text NOT NULL,
    host text NOT NULL,
    lock_path text NOT NULL,
    state text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    activity text DEFAULT ''::text NOT NULL,
    config text NOT NULL,
    has_once boolean DEFAULT false NOT NULL,
    stop boolean DEFAULT false NOT NULL,
    gone boolean DEFAULT false NOT NULL,
    started bigint NOT NULL,
    heartbeat bigint NOT NULL,
    patience bigint NOT NULL,
    ended bigint DEFAULT 0 NOT NULL
);


--
-- Name: jobs_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.jobs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: queues; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.queues (
    id bigint NOT NULL,
    guid text NOT NULL,
    bot text NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL,
    generation bigint NOT NULL,
    folder text NOT NULL,
    description text NOT NULL,
    paused boolean NOT NULL,
    settings text NOT NULL,
    sheet text NOT NULL,
    created bigint NOT NULL,
    version bigint NOT NULL
);


--
-- Name: queues_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.queues ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.queues_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: reframe_version; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.reframe_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: reframe_version_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.reframe_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME released_store.reframe_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: remote_jobs; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.remote_jobs (
    job_id bigint NOT NULL,
    guid text NOT NULL,
    user_id bigint NOT NULL
);


--
-- Name: requests; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.requests (
    hash text NOT NULL,
    reply text NOT NULL,
    expires bigint NOT NULL
);


--
-- Name: roles; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.roles (
    name text NOT NULL,
    rights text NOT NULL,
    version bigint NOT NULL
);


--
-- Name: rules; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.rules (
    id bigint NOT NULL,
    body text NOT NULL,
    version bigint NOT NULL
);


--
-- Name: screenshots; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.screenshots (
    item_id bigint NOT NULL,
    path text NOT NULL,
    picture bytea NOT NULL
);


--
-- Name: tokens; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.tokens (
    hash text NOT NULL,
    kind text NOT NULL,
    user_id bigint NOT NULL,
    key_id text NOT NULL,
    expires bigint NOT NULL
);


--
-- Name: users; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.users (
    id bigint NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL,
    role text NOT NULL,
    folders text NOT NULL,
    password text NOT NULL,
    disabled boolean NOT NULL,
    created bigint NOT NULL,
    version bigint NOT NULL
);


--
-- Name: users_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Data for Name: access_lock; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.access_lock VALUES (1);


--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.api_keys VALUES ('osts6rzylknx', 2, '0468e48973617cde34a976ba3af8fef575ed7bce10b03336dc31a181673b46e3', 'reports', 1798272027576, 0);


--
-- Data for Name: assets; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (1, 'Finance', 'finance', 'Limit', 'limit', 'integer', '', '1500', '', '', 1798272027043, 1);
INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (2, '', '', 'Login', 'login', 'credential', '', 'robot', 'xmAUfIn5/PoalxL5kMMeL2PzBUiz+KjlZJe+kwTtbfIaS3HKqlgg1cxYtbWjUegu', '3f6fea3d', 1798272027128, 1);


--
-- Data for Name: audit; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (1, 0, 0, 1798272025873, 'root@vm', 'edit rules', 'The error ERP_DOWN is defined.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (2, 0, 0, 1798272025962, 'root@vm', 'edit rules', 'The policy "once more": up to 1 retry, at once.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (3, 0, 0, 1798272026045, 'root@vm', 'edit rules', 'The policy "patient": up to 5 retries, after 10 minutes and then 3 times as long each time; only Mon-Fri 08:00-18:00 (Europe/Berlin).');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (4, 0, 0, 1798272026139, 'root@vm', 'edit rules', 'The rule for ERP_DOWN in step * of bot * has the policy "once more".');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (5, 2, 0, 1798272026232, 'root@vm', 'create queue', 'invoices');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (6, 2, 0, 1798272026352, 'root@vm', 'add', '6 items');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (7, 2, 12, 1798272026631, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (8, 2, 12, 1798272026862, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (9, 2, 8, 1798272026950, 'root@vm', 'resolve', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (10, 0, 0, 1798272027043, 'root@vm', 'set asset', 'asset "Limit" in the folder "Finance"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (11, 0, 0, 1798272027128, 'root@vm', 'set asset', 'asset "Login"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (12, 0, 0, 1798272027217, 'root@vm', 'create user', 'admin, role admin, folders [], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (13, 0, 0, 1798272027297, 'root@vm', 'create role', 'reader ["queues.read","items.read"]');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (14, 0, 0, 1798272027491, 'root@vm', 'create user', 'clerk, role reader, folders ["Finance"], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (15, 0, 0, 1798272027576, 'root@vm', 'create key', 'osts6rzylknx for clerk');


--
-- Data for Name: bots; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.bots VALUES ('bot', '[{"name":"validate"},{"name":"pay","once":true}]', 'null', '["Fee","Receipt"]');


--
-- Data for Name: commits; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.commits VALUES (5730443891605866285, 6658555023604286540, 1798272025635);
INSERT INTO released_store.commits VALUES (568797659073303246, 5276551203287727588, 1798272025723);
INSERT INTO released_store.commits VALUES (9073392925636257957, 6639173217007009062, 1798272025872);
INSERT INTO released_store.commits VALUES (1830514184124778848, 2493488691979652640, 1798272025961);
INSERT INTO released_store.commits VALUES (844027899057926977, 6125377540642387227, 1798272026044);
INSERT INTO released_store.commits VALUES (6499507718747008186, 6413400268934312978, 1798272026137);
INSERT INTO released_store.commits VALUES (6883158755675718173, 4441399029802040125, 1798272026231);
INSERT INTO released_store.commits VALUES (2972724181336133456, 3118213115632605478, 1798272026351);
INSERT INTO released_store.commits VALUES (1688699790708083613, 2088223063863931534, 1798272026532);
INSERT INTO released_store.commits VALUES (7415222959838268428, 5717599661604728394, 1798272026627);
INSERT INTO released_store.commits VALUES (1191942406260574060, 3227501137675501742, 1798272026785);
INSERT INTO released_store.commits VALUES (6756180295712703987, 886760800509426579, 1798272026862);
INSERT INTO released_store.commits VALUES (5880604754853878744, 6001228760477141783, 1798272026949);
INSERT INTO released_store.commits VALUES (1093998408813703264, 3911100393954967704, 1798272027043);
INSERT INTO released_store.commits VALUES (2575879712519789219, 2379371229603654590, 1798272027127);
INSERT INTO released_store.commits VALUES (1935251429574061265, 4519516333370094219, 1798272027216);
INSERT INTO released_store.commits VALUES (8448489344694308309, 5643498721984134934, 1798272027296);
INSERT INTO released_store.commits VALUES (6337835214462228965, 2883399584171243248, 1798272027490);
INSERT INTO released_store.commits VALUES (6586367290064625760, 2496443875020658779, 1798272027575);
INSERT INTO released_store.commits VALUES (439395723539444436, 701144658806223185, 1798272027643);
INSERT INTO released_store.commits VALUES (8781181948473116795, 8733284224927795276, 1798272027714);
INSERT INTO released_store.commits VALUES (8352923640860637267, 8449296873565730952, 1798272027778);
INSERT INTO released_store.commits VALUES (6866082763645805993, 8486053727714954842, 1798272027859);
INSERT INTO released_store.commits VALUES (2558659751055157501, 3670391445949447283, 1798272027933);
INSERT INTO released_store.commits VALUES (5615141573790013267, 1501905690781863090, 1798272027993);
INSERT INTO released_store.commits VALUES (5036875604606709579, 1028765801722854813, 1798272028067);
INSERT INTO released_store.commits VALUES (684150942361521422, 3219240538940468322, 1798272028161);
INSERT INTO released_store.commits VALUES (4920048591036617465, 5222121963093525231, 1798272028238);


--
-- Data for Name: items; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (6, 1, 'New', 7, 7, 0, 0, 1, '1de38fb6-377c-43e5-99a7-0957bdb27671', '1de38fb6-377c-43e5-99a7-0957bdb27671', 0, 0, 'untried', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, 'key untried', 7, false, '', 1798272025509, 0, 0, 1798272025509, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (2, 1, 'Failed', 0, 3, 0, 1, 3, '599f474c-557f-4162-859f-53fecb20ac9a', '599f474c-557f-4162-859f-53fecb20ac9a', 0, 0, 'rejected', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, '', '', 'waiting', false, 0, 'key rejected', 3, false, '', 1798272025509, 1798272025551, 1798272025555, 1798272025555, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":2458141367228448826,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-26T08:00:25.553Z","ended":"2026-12-26T08:00:25.554Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":911947}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (1, 1, 'Successful', 0, 2, 0, 1, 5, '7543f122-b477-4702-93a0-a406f8953cb4', '7543f122-b477-4702-93a0-a406f8953cb4', 0, 0, 'paid', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 1, 'key paid', 2, false, '', 1798272025509, 1798272025539, 1798272025551, 1798272025551, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":1,"token":2320610529216128130,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-26T08:00:25.543Z","ended":"2026-12-26T08:00:25.551Z","steps":[{"name":"validate","outcome":"ok","took_ns":1084340},{"name":"pay","outcome":"ok","took_ns":698938}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (3, 1, 'Failed', 0, 4, 0, 1, 4, 'b75918d7-03fc-4057-bee9-c582bfe6653b', 'b75918d7-03fc-4057-bee9-c582bfe6653b', 0, 0, 'doubtful', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 1, 'key doubtful', 4, false, '', 1798272025509, 1798272025555, 1798272025560, 1798272025560, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":1,"token":6167020031212402044,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-26T08:00:25.558Z","ended":"2026-12-26T08:00:25.56Z","steps":[{"name":"validate","outcome":"ok","took_ns":742139},{"name":"pay","outcome":"system","message":"the page froze","took_ns":872292}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (4, 1, 'Failed', 0, 5, 0, 1, 5, '7b4e2fdb-75f1-473c-a524-93630b1827ee', '7b4e2fdb-75f1-473c-a524-93630b1827ee', 0, 0, 'exhausted', '', '', '', 'Normal', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, 'key exhausted', 5, false, '', 1798272025509, 1798272025573, 1798272025577, 1798272025577, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":3171713121124923748,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"retry","at":"2026-12-26T08:00:25.569Z","started":"2026-12-26T08:00:25.567Z","ended":"2026-12-26T08:00:25.569Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":1536826}]}
{"job":1,"token":3171713121124923748,"worker":1,"number":4,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-26T08:00:25.575Z","ended":"2026-12-26T08:00:25.576Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":730397}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (5, 1, 'New', 1152953976750846976, 6, 0, 1, 3, '2abfb933-66fa-4104-8e23-a6faa81db997', '2abfb933-66fa-4104-8e23-a6faa81db997', 0, 0, 'postponed', '', '', '', 'Normal', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, 'key postponed', 6, false, '', 1798272025509, 1798272025588, 0, 1798272025592, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":2385832662010958425,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-26T08:00:25.591Z","ended":"2026-12-26T08:00:25.592Z","steps":[{"name":"validate","outcome":"postponed","took_ns":893192}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (7, 2, 'Successful', 0, 1125899906842624, 0, 2, 5, '651d2214-a36e-4923-aaf5-6bfb9e8a5971', '651d2214-a36e-4923-aaf5-6bfb9e8a5971', 0, 0, 'paid', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 2, '', 0, false, '', 1798272026352, 1798272026463, 1798272026481, 1798272026481, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":2,"token":3018517583154958265,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-26T08:00:26.469Z","ended":"2026-12-26T08:00:26.481Z","steps":[{"name":"validate","outcome":"ok","took_ns":1165391},{"name":"pay","outcome":"ok","took_ns":4352827}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (9, 2, 'Failed', 0, 1125899906842624, 0, 2, 4, 'fbb5e2c1-b5c8-4496-9a1c-40266374a92f', 'fbb5e2c1-b5c8-4496-9a1c-40266374a92f', 0, 0, 'doubtful', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 2, '', 0, false, '', 1798272026352, 1798272026491, 1798272026507, 1798272026507, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":2,"token":7772209075218952,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-26T08:00:26.496Z","ended":"2026-12-26T08:00:26.507Z","steps":[{"name":"validate","outcome":"ok","took_ns":1673001},{"name":"pay","outcome":"system","message":"the page froze","took_ns":5349763}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (10, 2, 'Retried', 0, 1125899906842624, 0, 2, 3, '185a27ed-71ce-40fe-b0c0-89cf89526265', '185a27ed-71ce-40fe-b0c0-89cf89526265', 0, 0, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', false, false, '', '', '', false, 0, '', 0, false, '', 1798272026352, 1798272026512, 1798272026515, 1798272026515, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":2756027050521404044,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"later","at":"2026-12-26T08:00:26.515Z","started":"2026-12-26T08:00:26.513Z","ended":"2026-12-26T08:00:26.515Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":1772017}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (11, 2, 'New', 1152953976750846976, 1125899906842624, 0, 2, 3, '57a3cd7e-7716-452e-b426-a0ebde04a609', '57a3cd7e-7716-452e-b426-a0ebde04a609', 0, 0, 'postponed', '', '', ',march,', 'High', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798272026352, 1798272026526, 0, 1798272026528, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":2706366320605535151,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-26T08:00:26.527Z","ended":"2026-12-26T08:00:26.528Z","steps":[{"name":"validate","outcome":"postponed","took_ns":764421}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (12, 2, 'New', 1125899906842624, 1125899906842624, 0, 0, 3, '181832cf-bb82-458b-a57e-9f24adff7e51', '181832cf-bb82-458b-a57e-9f24adff7e51', 0, 0, 'untried', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798272026352, 0, 0, 1798272026862, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (8, 2, 'Failed', 0, 1125899906842624, 0, 2, 4, 'af062704-e2d4-4e9f-8de6-de88d43f764d', 'af062704-e2d4-4e9f-8de6-de88d43f764d', 0, 0, 'rejected', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, 'resolved', '', 'resolved', false, 0, '', 0, false, '', 1798272026352, 1798272026481, 1798272026491, 1798272026950, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":861350117483756559,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-26T08:00:26.487Z","ended":"2026-12-26T08:00:26.491Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":4257860}]}
');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (13, 2, 'Failed', 0, 1125899906842624, 0, 3, 3, 'cd10bdb6-db85-48ab-b0f6-f4fa6e710b27', '185a27ed-71ce-40fe-b0c0-89cf89526265', 10, 10, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, '', 0, false, '', 1798272026515, 1798272026757, 1798272026767, 1798272026767, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":3,"token":9116962685198040776,"worker":1,"number":1,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-26T08:00:26.763Z","ended":"2026-12-26T08:00:26.767Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":4101487}]}
');


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (1, '19992ac1-7cce-4473-a974-685e6c04e355', 1, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole1197053472/004/reframe/locks/19992ac1-7cce-4473-a974-685e6c04e355', 'Successful', 'limit', '', '', '{"InputFile":"invoices.xlsx","KeyColumn":"Invoice","MaxRetryNumber":1}', true, false, false, 1798272025498, 1798272025498, 60000, 1798272025632);
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (2, '2e637856-b716-4216-b737-b043a9ebf5ab', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole1197053472/004/reframe/locks/2e637856-b716-4216-b737-b043a9ebf5ab', 'Successful', 'limit', '', '', '{}', true, false, false, 1798272026441, 1798272026441, 60000, 1798272026532);
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (3, 'e455d4b3-0882-4aba-9f15-193a0525aaeb', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole1197053472/004/reframe/locks/e455d4b3-0882-4aba-9f15-193a0525aaeb', 'Successful', 'no_more_data', '', '', '{}', true, false, false, 1798272026743, 1798272026743, 60000, 1798272026785);


--
-- Data for Name: queues; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (1, 'eb16ea8a-3cc9-4ced-9a7f-1eba83b819a6', 'bot', 'invoices/Invoices', 'invoices/invoices', 1, '', '', false, '{"max_retries":0,"retry_application":false,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":0,"fail_dead":false,"unique":false,"allow_edit":false}', '{"file":"/tmp/TestReleasedFormatsOpenWhole1197053472/004/invoices.xlsx","name":"Invoices","key":"invoice","columns":["Invoice","Vendor","Amount","Due","Urgent","Zip","Note"],"column_numbers":[1,2,3,4,5,6,7],"results":"/tmp/TestReleasedFormatsOpenWhole1197053472/004/invoices.results.xlsx"}', 1798272025498, 1);
INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (2, 'a8fbd4a9-9be5-4294-aa91-1cc30c6d3cb0', '', 'invoices', 'invoices', 0, 'Finance', 'Invoices to pay', false, '{"max_retries":2,"retry_application":true,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":1440,"fail_dead":true,"unique":true,"allow_edit":true}', '{}', 1798272026232, 1);


--
-- Data for Name: reframe_version; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.reframe_version VALUES (1, 0, true, '2026-12-26 08:00:25.269201');
INSERT INTO released_store.reframe_version VALUES (2, 1, true, '2026-12-26 08:00:25.283501');
INSERT INTO released_store.reframe_version VALUES (3, 2, true, '2026-12-26 08:00:25.389353');
INSERT INTO released_store.reframe_version VALUES (4, 3, true, '2026-12-26 08:00:25.407348');
INSERT INTO released_store.reframe_version VALUES (5, 4, true, '2026-12-26 08:00:25.477331');


--
-- Data for Name: remote_jobs; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: requests; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: roles; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.roles VALUES ('reader', '["queues.read","items.read"]', 1);


--
-- Data for Name: rules; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.rules VALUES (1, '{"errors":[{"code":"ERP_DOWN","description":"The ERP does not answer","type":"network"}],"rules":[{"active":true,"code":"ERP_DOWN","policy":"once more","allow_edit":true}],"policies":[{"name":"once more","active":true,"exponential":false,"multiplier":0,"max_retries":1,"retry_after":"0s","max_delay":"0s"},{"name":"patient","active":true,"exponential":true,"multiplier":3,"max_retries":5,"days":"Mon-Fri","hours":"08:00-18:00","time_zone":"Europe/Berlin","retry_after":"10m0s","max_delay":"0s"}]}', 4);


--
-- Data for Name: screenshots; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: tokens; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: users; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (1, 'admin', 'admin', 'admin', '[]', '', false, 1798272027217, 1);
INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (2, 'clerk', 'clerk', 'reader', '["Finance"]', '$2a$10$FtP2DyrXzbanjoAIjFbc3.UqLu9o/Wc1iMQrBnIJPrSKEXS9PCoZq', false, 1798272027491, 1);


--
-- Name: assets_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.assets_id_seq', 2, true);


--
-- Name: audit_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.audit_id_seq', 15, true);


--
-- Name: items_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.items_id_seq', 13, true);


--
-- Name: jobs_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.jobs_id_seq', 3, true);


--
-- Name: queues_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.queues_id_seq', 2, true);


--
-- Name: reframe_version_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.reframe_version_id_seq', 5, true);


--
-- Name: users_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.users_id_seq', 2, true);


--
-- Name: access_lock access_lock_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.access_lock
    ADD CONSTRAINT access_lock_pkey PRIMARY KEY (id);


--
-- Name: api_keys api_keys_hash_key; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);


--
-- Name: api_keys api_keys_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);


--
-- Name: assets assets_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.assets
    ADD CONSTRAINT assets_pkey PRIMARY KEY (id);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


--
-- Name: bots bots_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.bots
    ADD CONSTRAINT bots_pkey PRIMARY KEY (name);


--
-- Name: commits commits_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (slot);


--
-- Name: items items_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id) WITH (fillfactor='50');


--
-- Name: jobs jobs_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


--
-- Name: queues queues_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.queues
    ADD CONSTRAINT queues_pkey PRIMARY KEY (id);


--
-- Name: reframe_version reframe_version_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.reframe_version
    ADD CONSTRAINT reframe_version_pkey PRIMARY KEY (id);


--
-- Name: remote_jobs remote_jobs_guid_key; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.remote_jobs
    ADD CONSTRAINT remote_jobs_guid_key UNIQUE (guid);


--
-- Name: remote_jobs remote_jobs_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.remote_jobs
    ADD CONSTRAINT remote_jobs_pkey PRIMARY KEY (job_id);


--
-- Name: requests requests_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (hash);


--
-- Name: roles roles_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.roles
    ADD CONSTRAINT roles_pkey PRIMARY KEY (name);


--
-- Name: rules rules_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (id);


--
-- Name: screenshots screenshots_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.screenshots
    ADD CONSTRAINT screenshots_pkey PRIMARY KEY (item_id, path);


--
-- Name: tokens tokens_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);


--
-- Name: users users_name_key_key; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.users
    ADD CONSTRAINT users_name_key_key UNIQUE (name_key);


--
-- Name: users users_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);


--
-- Name: assets_name; Type: INDEX; Schema: released_store; Owner: -
--

CREATE UNIQUE INDEX assets_name ON released_store.assets USING btree (name_key, folder_key);


--
-- Name: audit_item; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX audit_item ON released_store.audit USING btree (item_id);


--
-- Name: items_chain; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_chain ON released_store.items USING btree (root_id) WHERE (root_id <> 0);


--
-- Name: items_fallout; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_fallout ON released_store.items USING btree (fallout, id) WHERE (fallout <> ''::text);


--
-- Name: items_once; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_once ON released_store.items USING btree (ident) WHERE once;


--
-- Name: items_queue; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_queue ON released_store.items USING btree (queue_id, id) WITH (fillfactor='50');


--
-- Name: items_reference; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_reference ON released_store.items USING btree (reference, queue_id) WITH (fillfactor='50');


--
-- Name: items_turn; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_turn ON released_store.items USING btree (queue_id, status, turn, id);


--
-- Name: jobs_running; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_running ON released_store.jobs USING btree (queue_id) WHERE (state = 'Running'::text);


--
-- Name: queues_name; Type: INDEX; Schema: released_store; Owner: -
--

CREATE UNIQUE INDEX queues_name ON released_store.queues USING btree (bot, name_key, generation);


--
-- Name: requests_expires; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX requests_expires ON released_store.requests USING btree (expires);


--
-- Name: tokens_expires; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX tokens_expires ON released_store.tokens USING btree (expires);


--
-- PostgreSQL database dump complete
--


