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
-- Name: facts; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.facts (
    name text NOT NULL,
    value text NOT NULL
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
    attempts text DEFAULT ''::text NOT NULL,
    must_repeat boolean DEFAULT false NOT NULL,
    related_id bigint DEFAULT 0 NOT NULL,
    cleared bigint DEFAULT 0 NOT NULL,
    unchecked boolean DEFAULT false NOT NULL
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
    ended bigint DEFAULT 0 NOT NULL,
    once_per text DEFAULT ''::text NOT NULL,
    once_starts bigint DEFAULT 0 NOT NULL,
    in_ledger boolean DEFAULT false NOT NULL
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
-- Name: ledger; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.ledger (
    key_hash text NOT NULL,
    bot text NOT NULL,
    item_id bigint NOT NULL,
    twin_hash text NOT NULL,
    key_columns text NOT NULL,
    is_alias boolean DEFAULT false NOT NULL,
    queue_id bigint NOT NULL,
    is_row boolean NOT NULL,
    state text NOT NULL,
    data_hash text NOT NULL,
    edited_from text NOT NULL,
    steps text NOT NULL
);


--
-- Name: ledger_columns; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.ledger_columns (
    bot text NOT NULL,
    key_columns text NOT NULL
);


--
-- Name: purged; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.purged (
    queue_id bigint NOT NULL,
    name_hash text NOT NULL,
    related_id bigint NOT NULL,
    outline text NOT NULL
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
-- Name: written_files; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.written_files (
    host text NOT NULL,
    path text NOT NULL,
    queue_id bigint NOT NULL,
    digest text NOT NULL,
    written bigint NOT NULL
);


--
-- Data for Name: access_lock; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.access_lock VALUES (1);


--
-- Data for Name: api_keys; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.api_keys VALUES ('gvavzhgcgkoc', 2, '294d2d3b5e53b0d32a39d403595315bd879b828f034529f9d2818988b1885a5c', 'reports', 1798278573926, 0);


--
-- Data for Name: assets; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (1, 'Finance', 'finance', 'Limit', 'limit', 'integer', '', '1500', '', '', 1798278573487, 1);
INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (2, '', '', 'Login', 'login', 'credential', '', 'robot', 'wKanIVYljZD+XfMUjCiYQExW6+oiABmyzdWrpMw9duV9UNG//o7NIUmGz+urLAt1', '3f6fea3d', 1798278573547, 1);


--
-- Data for Name: audit; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (1, 0, 0, 1798278572616, 'root@vm', 'edit rules', 'The error ERP_DOWN is defined.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (2, 0, 0, 1798278572684, 'root@vm', 'edit rules', 'The policy "once more": up to 1 retry, at once.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (3, 0, 0, 1798278572734, 'root@vm', 'edit rules', 'The policy "patient": up to 5 retries, after 10 minutes and then 3 times as long each time; only Mon-Fri 08:00-18:00 (Europe/Berlin).');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (4, 0, 0, 1798278572804, 'root@vm', 'edit rules', 'The rule for ERP_DOWN in step * of bot * has the policy "once more".');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (5, 2, 0, 1798278572860, 'root@vm', 'create queue', 'invoices');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (6, 2, 0, 1798278572923, 'root@vm', 'add', '6 items');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (7, 2, 12, 1798278573218, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (8, 2, 12, 1798278573372, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (9, 2, 8, 1798278573426, 'root@vm', 'resolve', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (10, 0, 0, 1798278573487, 'root@vm', 'set asset', 'asset "Limit" in the folder "Finance"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (11, 0, 0, 1798278573547, 'root@vm', 'set asset', 'asset "Login"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (12, 0, 0, 1798278573607, 'root@vm', 'create user', 'admin, role admin, folders [], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (13, 0, 0, 1798278573668, 'root@vm', 'create role', 'reader ["queues.read","items.read"]');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (14, 0, 0, 1798278573863, 'root@vm', 'create user', 'clerk, role reader, folders ["Finance"], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (15, 0, 0, 1798278573926, 'root@vm', 'create key', 'gvavzhgcgkoc for clerk');


--
-- Data for Name: bots; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.bots VALUES ('bot', '[{"name":"validate"},{"name":"pay","once":true}]', 'null', '["Fee","Receipt"]');


--
-- Data for Name: commits; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.commits VALUES (5194230629388980087, 5129449260808960301, 1798278572454);
INSERT INTO released_store.commits VALUES (4419973419399594206, 7282123757243985096, 1798278572507);
INSERT INTO released_store.commits VALUES (4589245572361798352, 8557239794628088020, 1798278572533);
INSERT INTO released_store.commits VALUES (9194018347233620356, 505059743971996592, 1798278572616);
INSERT INTO released_store.commits VALUES (6051074010473334603, 1326264247861464243, 1798278572684);
INSERT INTO released_store.commits VALUES (4729856513544544458, 2231620438545823655, 1798278572734);
INSERT INTO released_store.commits VALUES (5121211913552469245, 6580809458678322704, 1798278572804);
INSERT INTO released_store.commits VALUES (7951073635131541947, 8992569846556575393, 1798278572860);
INSERT INTO released_store.commits VALUES (7977220520878492234, 8109565707030569564, 1798278572923);
INSERT INTO released_store.commits VALUES (8749353266440295422, 7203708717821636082, 1798278573082);
INSERT INTO released_store.commits VALUES (3645937021678359664, 1067671717255489665, 1798278573218);
INSERT INTO released_store.commits VALUES (2317335808685056281, 5010345777043045567, 1798278573322);
INSERT INTO released_store.commits VALUES (6407758425919849046, 5896506796316475622, 1798278573372);
INSERT INTO released_store.commits VALUES (5044591794087952712, 5203286524752672695, 1798278573426);
INSERT INTO released_store.commits VALUES (710077419645014714, 8130120948960140524, 1798278573487);
INSERT INTO released_store.commits VALUES (2173607588190598125, 8983396188193986339, 1798278573547);
INSERT INTO released_store.commits VALUES (2349320857427428277, 8071808483215049342, 1798278573607);
INSERT INTO released_store.commits VALUES (3930065032187343969, 7438806273027439559, 1798278573667);
INSERT INTO released_store.commits VALUES (8268439323661639539, 5937373652130100068, 1798278573863);
INSERT INTO released_store.commits VALUES (5796051778217725158, 7467636400780830614, 1798278573926);
INSERT INTO released_store.commits VALUES (4928462009096543034, 3710739768281076897, 1798278573985);
INSERT INTO released_store.commits VALUES (5626098155320918574, 4349120780049843489, 1798278574046);
INSERT INTO released_store.commits VALUES (4685049557462539908, 1099592954833831529, 1798278574099);
INSERT INTO released_store.commits VALUES (3841525388414026814, 8931972935934184029, 1798278574161);
INSERT INTO released_store.commits VALUES (9205150888491416192, 5907614326640267042, 1798278574225);
INSERT INTO released_store.commits VALUES (5989891393137904047, 7738975890011346274, 1798278574281);
INSERT INTO released_store.commits VALUES (3662740745719459375, 2860237793111703244, 1798278574333);
INSERT INTO released_store.commits VALUES (8509647764307518495, 724664732805372691, 1798278574457);
INSERT INTO released_store.commits VALUES (8047291933481683934, 8032585470339954678, 1798278574529);


--
-- Data for Name: facts; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.facts VALUES ('id', '0dbc7a20-a9ec-4409-a601-f83d718523e6');


--
-- Data for Name: items; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (6, 1, 'New', 7, 7, 0, 0, 1, '080d0d51-0f84-446f-9920-be7ea6f9490b', '080d0d51-0f84-446f-9920-be7ea6f9490b', 0, 0, 'untried', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, 'key untried', 7, false, '', 1798278572354, 0, 0, 1798278572354, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (1, 1, 'Successful', 0, 2, 0, 1, 5, '5ed10473-d81c-47ac-a522-85d2ead5d33e', '5ed10473-d81c-47ac-a522-85d2ead5d33e', 0, 0, 'paid', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 1, 'key paid', 2, false, '', 1798278572354, 1798278572369, 1798278572381, 1798278572381, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":1,"token":5334089433262514180,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-26T09:49:32.372Z","ended":"2026-12-26T09:49:32.381Z","steps":[{"name":"validate","outcome":"ok","took_ns":906396},{"name":"pay","outcome":"ok","took_ns":1002096}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (2, 1, 'Failed', 0, 3, 0, 1, 3, 'e2469a2d-00a3-407d-b019-37a2efbef7c1', 'e2469a2d-00a3-407d-b019-37a2efbef7c1', 0, 0, 'rejected', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, '', '', 'waiting', false, 0, 'key rejected', 3, false, '', 1798278572354, 1798278572381, 1798278572387, 1798278572387, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":3421891526926703954,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-26T09:49:32.386Z","ended":"2026-12-26T09:49:32.387Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":916765}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (3, 1, 'Failed', 0, 4, 0, 1, 4, '331db204-b823-4975-8ad9-a22dfcde4b7e', '331db204-b823-4975-8ad9-a22dfcde4b7e', 0, 0, 'doubtful', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 1, 'key doubtful', 4, false, '', 1798278572354, 1798278572387, 1798278572403, 1798278572403, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":1,"token":8999900050884556877,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-26T09:49:32.392Z","ended":"2026-12-26T09:49:32.403Z","steps":[{"name":"validate","outcome":"ok","took_ns":1348814},{"name":"pay","outcome":"system","message":"the page froze","took_ns":1958165}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (4, 1, 'Failed', 0, 5, 0, 1, 5, 'c6c4e678-5ce8-4dd0-8b21-8843428e2e25', 'c6c4e678-5ce8-4dd0-8b21-8843428e2e25', 0, 0, 'exhausted', '', '', '', 'Normal', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, 'key exhausted', 5, false, '', 1798278572354, 1798278572413, 1798278572417, 1798278572417, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":1215616138984754155,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"retry","at":"2026-12-26T09:49:32.41Z","started":"2026-12-26T09:49:32.409Z","ended":"2026-12-26T09:49:32.41Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":1010622}]}
{"job":1,"token":1215616138984754155,"worker":1,"number":4,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-26T09:49:32.414Z","ended":"2026-12-26T09:49:32.416Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":1985827}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (5, 1, 'New', 1152953976750846976, 6, 0, 1, 3, '0237ed55-f8ff-45f9-9fcf-79d524d320c7', '0237ed55-f8ff-45f9-9fcf-79d524d320c7', 0, 0, 'postponed', '', '', '', 'Normal', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, 'key postponed', 6, false, '', 1798278572354, 1798278572420, 0, 1798278572423, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":161439258991219036,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-26T09:49:32.422Z","ended":"2026-12-26T09:49:32.423Z","steps":[{"name":"validate","outcome":"postponed","took_ns":638315}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (7, 2, 'Successful', 0, 1125899906842624, 0, 2, 6, '822535c8-b7a5-40be-a5c7-4d2e1493c84b', '822535c8-b7a5-40be-a5c7-4d2e1493c84b', 0, 0, 'paid', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 2, '', 0, false, '', 1798278572923, 1798278573006, 1798278573031, 1798278573031, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":2,"token":5056275240601264829,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-26T09:49:33.021Z","ended":"2026-12-26T09:49:33.031Z","steps":[{"name":"validate","outcome":"ok","took_ns":1205336},{"name":"pay","outcome":"ok","took_ns":1113975}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (9, 2, 'Failed', 0, 1125899906842624, 0, 2, 5, '88f10d57-af1b-4b19-90ea-eca9a354e6ef', '88f10d57-af1b-4b19-90ea-eca9a354e6ef', 0, 0, 'doubtful', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 2, '', 0, false, '', 1798278572923, 1798278573035, 1798278573060, 1798278573060, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":2,"token":8421960127244778965,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-26T09:49:33.047Z","ended":"2026-12-26T09:49:33.059Z","steps":[{"name":"validate","outcome":"ok","took_ns":2416824},{"name":"pay","outcome":"system","message":"the page froze","took_ns":3415674}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (10, 2, 'Retried', 0, 1125899906842624, 0, 2, 3, '20ddf387-ac5e-49e6-999e-0698dacec2d3', '20ddf387-ac5e-49e6-999e-0698dacec2d3', 0, 0, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', false, false, '', '', '', false, 0, '', 0, false, '', 1798278572923, 1798278573065, 1798278573069, 1798278573069, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":1335637287385545069,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"later","at":"2026-12-26T09:49:33.069Z","started":"2026-12-26T09:49:33.067Z","ended":"2026-12-26T09:49:33.068Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":934519}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (11, 2, 'New', 1152953976750846976, 1125899906842624, 0, 2, 3, 'decdcc97-b417-47d9-8e34-feeeb771ccc2', 'decdcc97-b417-47d9-8e34-feeeb771ccc2', 0, 0, 'postponed', '', '', ',march,', 'High', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798278572923, 1798278573074, 0, 1798278573077, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":8179515937779024187,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-26T09:49:33.076Z","ended":"2026-12-26T09:49:33.077Z","steps":[{"name":"validate","outcome":"postponed","took_ns":1060966}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (8, 2, 'Failed', 0, 1125899906842624, 0, 2, 4, '4557dd07-d086-4df0-9ff8-4faf0f031053', '4557dd07-d086-4df0-9ff8-4faf0f031053', 0, 0, 'rejected', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, 'resolved', '', 'resolved', false, 0, '', 0, false, '', 1798278572923, 1798278573031, 1798278573035, 1798278573426, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":1244053646780242411,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-26T09:49:33.034Z","ended":"2026-12-26T09:49:33.035Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":917898}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (13, 2, 'Failed', 0, 1125899906842624, 0, 3, 3, '2537a834-4486-456a-8349-d931222db6c9', '20ddf387-ac5e-49e6-999e-0698dacec2d3', 10, 10, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, '', 0, false, '', 1798278573069, 1798278573308, 1798278573312, 1798278573312, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":3,"token":5518237706862164170,"worker":1,"number":1,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-26T09:49:33.311Z","ended":"2026-12-26T09:49:33.312Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":1158559}]}
', false, 0, 0, false);
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (12, 2, 'New', 1125899906842624, 1125899906842624, 0, 0, 3, 'ab6e801c-59de-435a-9465-e2e6c402cdf3', 'ab6e801c-59de-435a-9465-e2e6c402cdf3', 0, 0, 'untried', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798278572923, 0, 0, 1798278573372, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '', false, 0, 0, false);


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (1, '31d5a28f-0ea3-4d98-8dcd-cd404fb1baa8', 1, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole145449015/005/reframe/locks/31d5a28f-0ea3-4d98-8dcd-cd404fb1baa8', 'Successful', 'limit', '', '', '{"InputFile":"invoices.xlsx","KeyColumn":"Invoice","MaxRetryNumber":1}', true, false, false, 1798278572351, 1798278572351, 60000, 1798278572453, '', 2, false);
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (2, '005c053c-7e32-4254-aef0-dbc4b1c605e1', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole145449015/005/reframe/locks/005c053c-7e32-4254-aef0-dbc4b1c605e1', 'Successful', 'limit', '', '', '{"OncePer":"batch"}', true, false, false, 1798278572987, 1798278572987, 60000, 1798278573082, 'batch', 2, false);
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (3, 'cb4c66d1-1ff5-435f-9b56-a56abb84b9a9', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole145449015/005/reframe/locks/cb4c66d1-1ff5-435f-9b56-a56abb84b9a9', 'Successful', 'no_more_data', '', '', '{"OncePer":"batch"}', true, false, false, 1798278573291, 1798278573291, 60000, 1798278573322, 'batch', 0, false);


--
-- Data for Name: ledger; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.ledger VALUES ('268ad70eb5bc4737a2ae28162cbca301', 'bot', 1, '560142155f0f483d5a60dbfe8d9f7757', 'invoice', false, 1, true, 'open', 'e6a91f8d46d00a4fe7cc524775fbae51', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('c154724d389e4bf89ffe805352e84bfd', 'bot', 3, 'e9370d9190921fc05d62c4bc7f381df5', 'invoice', false, 1, true, 'open', '4120f394aae3e7144188148c2b65d842', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('268ad70eb5bc4737a2ae28162cbca301', 'bot', 7, '560142155f0f483d5a60dbfe8d9f7757', 'invoice', false, 2, false, 'open', 'e6a91f8d46d00a4fe7cc524775fbae51', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('c154724d389e4bf89ffe805352e84bfd', 'bot', 9, 'e9370d9190921fc05d62c4bc7f381df5', 'invoice', false, 2, false, 'open', '4120f394aae3e7144188148c2b65d842', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('20cd938a2ea64f612b3523bc9219130c', 'bot', 8, '5a6d1d92394709f1c88183909cce3fcc', 'invoice', false, 2, false, 'done', '60e15a575b656f7a5752aa2f79e9a48b', '', '');


--
-- Data for Name: ledger_columns; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.ledger_columns VALUES ('bot', 'invoice');


--
-- Data for Name: purged; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: queues; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (1, '2ec2bae2-54f6-4aba-8b1d-48811b1c296b', 'bot', 'invoices/Invoices', 'invoices/invoices', 1, '', '', false, '{"max_retries":0,"retry_application":false,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":0,"fail_dead":false,"unique":false,"allow_edit":false}', '{"file":"/tmp/TestReleasedFormatsOpenWhole145449015/005/invoices.xlsx","name":"Invoices","key":"invoice","columns":["Invoice","Vendor","Amount","Due","Urgent","Zip","Note"],"column_numbers":[1,2,3,4,5,6,7],"results":"/tmp/TestReleasedFormatsOpenWhole145449015/005/invoices.results.xlsx"}', 1798278572351, 1);
INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (2, '90a81e41-e258-417f-a723-3816aac565ef', '', 'invoices', 'invoices', 0, 'Finance', 'Invoices to pay', false, '{"max_retries":2,"retry_application":true,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":1440,"fail_dead":true,"unique":true,"allow_edit":true}', '{}', 1798278572860, 1);


--
-- Data for Name: reframe_version; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.reframe_version VALUES (1, 0, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (2, 1, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (3, 2, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (4, 3, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (5, 4, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (6, 5, true, '2026-12-26 09:49:32.239331');
INSERT INTO released_store.reframe_version VALUES (7, 6, true, '2026-12-26 09:49:32.239331');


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

INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (1, 'admin', 'admin', 'admin', '[]', '', false, 1798278573607, 1);
INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (2, 'clerk', 'clerk', 'reader', '["Finance"]', '$2a$10$6Z1QDm3Ls.eAPzjxR2RYKO7x/juG5feSEKTMEuhoduBMVQcGZF/Ee', false, 1798278573863, 1);


--
-- Data for Name: written_files; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.written_files VALUES ('vm', '/tmp/TestReleasedFormatsOpenWhole145449015/005/invoices.results.xlsx', 1, '0723208064cb58d1e202edeb0a210be421a11d715662f0c1def0d788caf23549', 1798278572451);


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

SELECT pg_catalog.setval('released_store.reframe_version_id_seq', 7, true);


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
-- Name: facts facts_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.facts
    ADD CONSTRAINT facts_pkey PRIMARY KEY (name);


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
-- Name: ledger_columns ledger_columns_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.ledger_columns
    ADD CONSTRAINT ledger_columns_pkey PRIMARY KEY (bot, key_columns);


--
-- Name: ledger ledger_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (key_hash, bot, item_id);


--
-- Name: purged purged_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.purged
    ADD CONSTRAINT purged_pkey PRIMARY KEY (queue_id, name_hash);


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
-- Name: written_files written_files_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.written_files
    ADD CONSTRAINT written_files_pkey PRIMARY KEY (host, path);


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
-- Name: items_related; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_related ON released_store.items USING btree (related_id) WHERE (related_id <> 0);


--
-- Name: items_turn; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_turn ON released_store.items USING btree (queue_id, status, turn, id);


--
-- Name: jobs_running; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_running ON released_store.jobs USING btree (queue_id) WHERE (state = 'Running'::text);


--
-- Name: ledger_item; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX ledger_item ON released_store.ledger USING btree (item_id);


--
-- Name: ledger_twin; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX ledger_twin ON released_store.ledger USING btree (twin_hash);


--
-- Name: purged_related; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX purged_related ON released_store.purged USING btree (related_id) WHERE (related_id <> 0);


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


