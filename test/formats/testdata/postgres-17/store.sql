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
-- Name: attachments; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.attachments (
    root_id bigint NOT NULL,
    item_id bigint NOT NULL,
    name_key text NOT NULL,
    name text NOT NULL,
    size bigint NOT NULL,
    added bigint NOT NULL,
    content bytea NOT NULL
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
-- Name: block_statuses; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.block_statuses (
    block bigint NOT NULL,
    queue_id bigint NOT NULL,
    status text NOT NULL,
    items bigint NOT NULL
);


--
-- Name: block_sums; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.block_sums (
    block bigint NOT NULL,
    kind text NOT NULL,
    queue_id bigint NOT NULL,
    bot text NOT NULL,
    earliest bigint NOT NULL,
    latest bigint NOT NULL,
    counts text NOT NULL,
    durations bytea NOT NULL
);


--
-- Name: blocks; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.blocks (
    block bigint NOT NULL,
    summing bigint NOT NULL
);


--
-- Name: bots; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.bots (
    name text NOT NULL,
    steps text DEFAULT ''::text NOT NULL,
    workflows text DEFAULT ''::text NOT NULL,
    outputs text DEFAULT ''::text NOT NULL,
    paused_by text DEFAULT ''::text NOT NULL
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
-- Name: drops; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.drops (
    id bigint NOT NULL,
    guid text NOT NULL,
    bot text NOT NULL,
    work text NOT NULL,
    name text NOT NULL,
    size bigint NOT NULL,
    hash text NOT NULL,
    dropped_by text NOT NULL,
    dropped bigint NOT NULL,
    state text NOT NULL,
    changed bigint NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    watcher text DEFAULT ''::text NOT NULL,
    host text DEFAULT ''::text NOT NULL,
    settled bigint DEFAULT 0 NOT NULL,
    batch text DEFAULT ''::text NOT NULL,
    content bytea
);


--
-- Name: drops_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.drops ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.drops_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: due_times; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.due_times (
    bot text NOT NULL,
    work text NOT NULL,
    due bigint NOT NULL,
    taken boolean NOT NULL,
    recorded bigint NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.events (
    id bigint NOT NULL,
    type text NOT NULL,
    identity text NOT NULL,
    bot text NOT NULL,
    queue_id bigint NOT NULL,
    item_id bigint NOT NULL,
    job_id bigint NOT NULL,
    at bigint NOT NULL,
    idle boolean NOT NULL,
    draft boolean NOT NULL,
    title text NOT NULL,
    body text NOT NULL,
    data text NOT NULL,
    files text NOT NULL
);


--
-- Name: events_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: facts; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.facts (
    name text NOT NULL,
    value text NOT NULL
);


--
-- Name: figures; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.figures (
    queue_id bigint NOT NULL,
    bot text NOT NULL,
    quarter bigint NOT NULL,
    counts text NOT NULL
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
    unchecked boolean DEFAULT false NOT NULL,
    question text DEFAULT ''::text NOT NULL,
    answers text DEFAULT ''::text NOT NULL,
    asked_for text DEFAULT ''::text NOT NULL,
    answer_due bigint DEFAULT 0 NOT NULL,
    editors text DEFAULT ''::text NOT NULL,
    revived boolean DEFAULT false NOT NULL,
    done_before text DEFAULT ''::text NOT NULL,
    earlier_data text DEFAULT ''::text NOT NULL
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
-- Name: job_logs; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.job_logs (
    job_id bigint NOT NULL,
    start bigint NOT NULL,
    size bigint NOT NULL,
    recorded bigint NOT NULL,
    lines text NOT NULL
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
    in_ledger boolean DEFAULT false NOT NULL,
    bot_version text DEFAULT ''::text NOT NULL,
    started_by text DEFAULT 'command'::text NOT NULL,
    counts text DEFAULT 'null'::text NOT NULL,
    stopped_by text DEFAULT ''::text NOT NULL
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
-- Name: listeners; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.listeners (
    destination text NOT NULL,
    bot text NOT NULL,
    choice text NOT NULL,
    channel text NOT NULL,
    since bigint NOT NULL,
    seen bigint NOT NULL
);


--
-- Name: lost_keys; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.lost_keys (
    key_hash text NOT NULL,
    bot text NOT NULL,
    queue_id bigint NOT NULL,
    sign text NOT NULL,
    data_hash text NOT NULL,
    since bigint NOT NULL
);


--
-- Name: message_events; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.message_events (
    event_id bigint NOT NULL,
    destination text NOT NULL,
    message text NOT NULL
);


--
-- Name: messages; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.messages (
    guid text NOT NULL,
    destination text NOT NULL,
    channel text NOT NULL,
    bot text NOT NULL,
    first_event bigint NOT NULL,
    at bigint NOT NULL,
    tries bigint DEFAULT 0 NOT NULL,
    tried bigint DEFAULT 0 NOT NULL,
    next_try bigint DEFAULT 0 NOT NULL,
    held_until bigint DEFAULT 0 NOT NULL,
    failure text DEFAULT ''::text NOT NULL,
    delivered bigint DEFAULT 0 NOT NULL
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
    version bigint NOT NULL,
    idle boolean DEFAULT false NOT NULL,
    inbox text DEFAULT ''::text NOT NULL,
    dated bigint DEFAULT 0 NOT NULL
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
-- Name: refused_starts; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.refused_starts (
    id bigint NOT NULL,
    bot text NOT NULL,
    host text NOT NULL,
    version text NOT NULL,
    started_by text NOT NULL,
    queue_id bigint NOT NULL,
    message text NOT NULL,
    after_job bigint NOT NULL,
    times bigint NOT NULL,
    at bigint NOT NULL
);


--
-- Name: refused_starts_id_seq; Type: SEQUENCE; Schema: released_store; Owner: -
--

ALTER TABLE released_store.refused_starts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME released_store.refused_starts_id_seq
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
-- Name: watchers; Type: TABLE; Schema: released_store; Owner: -
--

CREATE TABLE released_store.watchers (
    id text NOT NULL,
    bot text NOT NULL,
    work text NOT NULL,
    host text NOT NULL,
    version text NOT NULL,
    runtime text NOT NULL,
    timetable text NOT NULL,
    next_run bigint NOT NULL,
    activity text NOT NULL,
    problem text NOT NULL,
    has_left boolean NOT NULL,
    seen bigint NOT NULL,
    since bigint NOT NULL,
    requested_by text DEFAULT ''::text NOT NULL,
    run_trigger text DEFAULT ''::text NOT NULL,
    run_due bigint DEFAULT 0 NOT NULL,
    run_started bigint DEFAULT 0 NOT NULL,
    reported boolean DEFAULT false NOT NULL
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

INSERT INTO released_store.api_keys VALUES ('mlr7j46iwgn7', 2, 'b30d44ec068369baa900556e113f2d89f29e1eec8998f0d0e980e0cc6037038a', 'reports', 1798697269294, 0);


--
-- Data for Name: assets; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (1, 'Finance', 'finance', 'Limit', 'limit', 'integer', '', '1500', '', '', 1798697268429, 1);
INSERT INTO released_store.assets OVERRIDING SYSTEM VALUE VALUES (2, '', '', 'Login', 'login', 'credential', '', 'robot', 'fyaNEv+euSMt9vRBywjImhan1SO8lO/vF8OT2TfjBF3rngRmmgLsfAlwx2d5pLYo', '3f6fea3d', 1798697268551, 1);


--
-- Data for Name: attachments; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.attachments VALUES (15, 0, 'scan.pdf', 'scan.pdf', 6, 1798697270517, '\x2550444600ff');
INSERT INTO released_store.attachments VALUES (16, 0, 'scan.pdf', 'scan.pdf', 6, 1798697270538, '\x2550444600ff');


--
-- Data for Name: audit; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (1, 0, 0, 1798697266117, 'root@vm', 'edit rules', 'The error ERP_DOWN is defined.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (2, 0, 0, 1798697266272, 'root@vm', 'edit rules', 'The policy "once more": up to 1 retry, at once.');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (3, 0, 0, 1798697266435, 'root@vm', 'edit rules', 'The policy "patient": up to 5 retries, after 10 minutes and then 3 times as long each time; only Mon-Fri 08:00-18:00 (Europe/Berlin).');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (4, 0, 0, 1798697266618, 'root@vm', 'edit rules', 'The rule for ERP_DOWN in step * of bot * has the policy "once more".');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (5, 2, 0, 1798697266778, 'root@vm', 'create queue', 'invoices');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (6, 2, 0, 1798697266946, 'root@vm', 'add', '6 items');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (7, 2, 12, 1798697267681, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (8, 2, 12, 1798697268216, 'root@vm', 'edit', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (9, 2, 8, 1798697268328, 'root@vm', 'resolve', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (10, 0, 0, 1798697268429, 'root@vm', 'set asset', 'asset "Limit" in the folder "Finance"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (11, 0, 0, 1798697268551, 'root@vm', 'set asset', 'asset "Login"');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (12, 0, 0, 1798697268696, 'root@vm', 'create user', 'admin, role admin, folders [], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (13, 0, 0, 1798697268830, 'root@vm', 'create role', 'reader ["queues.read","items.read"]');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (14, 0, 0, 1798697269136, 'root@vm', 'create user', 'clerk, role reader, folders ["Finance"], disabled false');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (15, 0, 0, 1798697269294, 'root@vm', 'create key', 'mlr7j46iwgn7 for clerk');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (16, 3, 0, 1798697269448, 'root@vm', 'create queue', 'archive');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (18, 0, 0, 1798697269980, 'root@vm', 'purge', '1 items, 0 files and 1 logs older than 0 seconds');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (19, 4, 0, 1798697270113, 'root@vm', 'create queue', 'approvals');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (20, 4, 15, 1798697270233, 'root@vm', 'add', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (21, 4, 16, 1798697270361, 'root@vm', 'add', '');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (22, 4, 16, 1798697270954, 'root@vm', 'approve', '"limit": Pay it? Account = "4711". spoke to the buyer');
INSERT INTO released_store.audit OVERRIDING SYSTEM VALUE VALUES (23, 0, 0, 1798697271315, 'root@vm', 'drop file', 'late.csv for watched');


--
-- Data for Name: block_statuses; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: block_sums; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: blocks; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: bots; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.bots VALUES ('bot', '[{"name":"validate"},{"name":"pay","once":true}]', 'null', '["Fee","Receipt"]', '');
INSERT INTO released_store.bots VALUES ('archivist', '[{"name":"validate"},{"name":"pay","once":true}]', 'null', '', '');
INSERT INTO released_store.bots VALUES ('approver', '[{"name":"validate"},{"name":"pay","once":true}]', 'null', '', '');
INSERT INTO released_store.bots VALUES ('watched', '', '', '', '');


--
-- Data for Name: commits; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.commits VALUES (2537767319060964336, 7280599359560802930, 1798697265559);
INSERT INTO released_store.commits VALUES (6770139165537243516, 3448703616498391877, 1798697265604);
INSERT INTO released_store.commits VALUES (6147625701295030608, 4382334935028647957, 1798697265713);
INSERT INTO released_store.commits VALUES (5057367980718449373, 367595619162009631, 1798697265756);
INSERT INTO released_store.commits VALUES (3529551828261643696, 2418691638453343866, 1798697266116);
INSERT INTO released_store.commits VALUES (6641225541171424376, 1360401066911022721, 1798697266271);
INSERT INTO released_store.commits VALUES (8908446493031877525, 5998536143325712484, 1798697266435);
INSERT INTO released_store.commits VALUES (4285304645714386873, 8574491780028825931, 1798697266617);
INSERT INTO released_store.commits VALUES (5645863888255312479, 7901766597194604093, 1798697266778);
INSERT INTO released_store.commits VALUES (3238866133795945481, 3303146840187002762, 1798697266945);
INSERT INTO released_store.commits VALUES (725057881036092505, 1262680700467498066, 1798697267441);
INSERT INTO released_store.commits VALUES (4830574458355881558, 6747809589005950553, 1798697267501);
INSERT INTO released_store.commits VALUES (7509539317546383123, 582709228091864806, 1798697267681);
INSERT INTO released_store.commits VALUES (3009468677756374571, 1719370736266170674, 1798697267993);
INSERT INTO released_store.commits VALUES (3275340521164055298, 7646482627077162100, 1798697268043);
INSERT INTO released_store.commits VALUES (4331685493709502323, 7403093466548503380, 1798697268216);
INSERT INTO released_store.commits VALUES (8874499774235525742, 3886107850747551388, 1798697268327);
INSERT INTO released_store.commits VALUES (6260609831315195271, 3516869670509246782, 1798697268429);
INSERT INTO released_store.commits VALUES (6879347301578205463, 320984384631962746, 1798697268550);
INSERT INTO released_store.commits VALUES (125607863560871174, 6204345582860826098, 1798697268696);
INSERT INTO released_store.commits VALUES (5779982590533058673, 8253396794351281525, 1798697268830);
INSERT INTO released_store.commits VALUES (8815999266961366169, 7351796172580008551, 1798697269136);
INSERT INTO released_store.commits VALUES (8199505064748695248, 1847174905803301840, 1798697269292);
INSERT INTO released_store.commits VALUES (3472367421377505480, 5423546129020733730, 1798697269448);
INSERT INTO released_store.commits VALUES (1684315102037468186, 8732929596141200338, 1798697269559);
INSERT INTO released_store.commits VALUES (7267292379587365912, 6699966369531165835, 1798697269772);
INSERT INTO released_store.commits VALUES (5232526768155027243, 8551154877937175423, 1798697269813);
INSERT INTO released_store.commits VALUES (6169096005572651910, 6736949123815001631, 1798697270007);
INSERT INTO released_store.commits VALUES (910944034851048843, 6153639210475098202, 1798697270113);
INSERT INTO released_store.commits VALUES (4599696153123265161, 7087798559573952131, 1798697270233);
INSERT INTO released_store.commits VALUES (6662530331060601844, 7761432006964902715, 1798697270361);
INSERT INTO released_store.commits VALUES (8818162422702542910, 117201280845462261, 1798697270605);
INSERT INTO released_store.commits VALUES (7694537709292545959, 1187784125208663959, 1798697270648);
INSERT INTO released_store.commits VALUES (804339805176561469, 278996016740261586, 1798697270799);
INSERT INTO released_store.commits VALUES (1086364838791878724, 7589592903376132231, 1798697270954);
INSERT INTO released_store.commits VALUES (1931820674646840093, 8234460838613871354, 1798697271109);
INSERT INTO released_store.commits VALUES (8266211528205005114, 1681435133295515471, 1798697271170);
INSERT INTO released_store.commits VALUES (6080472240135061505, 9110479904186230034, 1798697271315);
INSERT INTO released_store.commits VALUES (5929004214314559707, 5123253692721576692, 1798697271452);
INSERT INTO released_store.commits VALUES (8081796623439883866, 7169741090336088708, 1798697271577);
INSERT INTO released_store.commits VALUES (4156716332401272903, 6099630370391783133, 1798697271690);
INSERT INTO released_store.commits VALUES (8240310988414873651, 1419819458481306282, 1798697271794);
INSERT INTO released_store.commits VALUES (1024795145020023448, 3688868099487477041, 1798697271894);
INSERT INTO released_store.commits VALUES (6650729408317310742, 2948865621206630109, 1798697272007);
INSERT INTO released_store.commits VALUES (995277599323139358, 5460144693925860827, 1798697272132);
INSERT INTO released_store.commits VALUES (4953614453234912290, 444743487066653438, 1798697272241);
INSERT INTO released_store.commits VALUES (6632557826084600751, 3447011446877476179, 1798697272350);
INSERT INTO released_store.commits VALUES (5241015434097834559, 2499125425859454052, 1798697272490);
INSERT INTO released_store.commits VALUES (471902052659685905, 9073572794297480586, 1798697272642);
INSERT INTO released_store.commits VALUES (3121124937947299458, 2255152699675784603, 1798697272813);
INSERT INTO released_store.commits VALUES (8919094187285240645, 3699816879561415220, 1798697272976);
INSERT INTO released_store.commits VALUES (1119560983359827163, 6130311770055063306, 1798697273076);
INSERT INTO released_store.commits VALUES (6572791347093796658, 1081818379366316632, 1798697273172);


--
-- Data for Name: drops; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.drops OVERRIDING SYSTEM VALUE VALUES (1, 'a16dfe4ca994002e094319983bfdd18316185efdc1ae111d978ddee480198e7b', 'watched', 'inbox in', 'late.csv', 25, '6b048c38e0dd4bb897a5eb8cd17645cdbf42fb656078d8bc4602167fc84f62f2', 'root@vm', 1798697271315, 'waiting', 1798697271315, '', '', '', 0, '', '\x496e766f6963652c416d6f756e740a64726f707065642c340a');


--
-- Data for Name: due_times; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: events; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (1, 'item.needs_person', '6575b15b-35bb-4735-ab9c-a0c0fe39ebed/4', 'bot', 1, 3, 0, 1798697265356, false, false, 'item 3 (doubtful) in invoices/Invoices', 'Step "pay" may or may not have happened: the page froze', '{"code":"IN_DOUBT","message":"Step \"pay\" may or may not have happened: the page froze","queue":"invoices/Invoices","reference":"doubtful","status":"In doubt"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (2, 'item.needs_person', '98b398e4-1b87-493b-aed4-b4df43c73032/5', 'bot', 1, 4, 0, 1798697265410, false, false, 'item 4 (exhausted) in invoices/Invoices', 'no answer', '{"code":"ERP_DOWN","message":"no answer","queue":"invoices/Invoices","reference":"exhausted","status":"System exception"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (4, 'job.ended', '4a2ac8ce-20af-4a4f-b461-008363bd70e2', 'bot', 1, 0, 1, 1798697265560, false, false, 'bot ended on vm: 1 of 6 successful, 2 items for a person', '2 rows need a person.
1 row waits until 2999-01-01 00:00:00.
Finished: it reached its limit of items. 6 attempts in 1.27s.
The batch "invoices/Invoices" has 6 rows, 0 done earlier.

  Successful               1
  Business exception       1
  System exception         1
  In doubt                 1
  Postponed                1
  Pending                  1

Needs a person: 2 rows
  doubtful  IN_DOUBT  Step "pay" may or may not have happened: the page froze
      if it happened:  /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items settle 3 --done
      if it did not:   /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items settle 3 --not-done
  exhausted  ERP_DOWN  no answer
      to see why:      /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items show 4
      to try again:    /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items retry 4

A row with a business exception is tried again once its data changes, or with --retry-failed.
To try all failed rows again, add --retry-failed to the same command.
Run the same command again to do what is left; a postponed row waits for its time.

Results: invoices.results.xlsx
Log: .reframe/logs/bot-2026-12-31.jsonl', '{"counts":{"success":1,"business":1,"system":1,"in_doubt":1,"postponed":1,"pending":1},"host":"vm","job":1,"need_person":2,"queue":"invoices/Invoices","reason":"limit","state":"Successful","version":""}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (5, 'item.needs_person', '58ba8b4d-e55f-4855-a994-a5b40bb4ab32/5', 'bot', 2, 9, 0, 1798697267331, false, false, 'item 9 (doubtful) in invoices', 'Step "pay" may or may not have happened: the page froze', '{"code":"IN_DOUBT","message":"Step \"pay\" may or may not have happened: the page froze","queue":"invoices","reference":"doubtful","status":"In doubt"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (7, 'job.ended', '35eaa3ec-9e3a-49d0-9f1a-37b15b03a0da', 'bot', 2, 0, 2, 1798697267441, false, false, 'bot ended on vm: 1 of 5 successful, 1 item for a person', '1 item needs a person.
1 item waits until 2999-01-01 00:00:00.
Finished: it reached its limit of items. 5 attempts in 380ms.

  Successful               1
  Business exception       1
  In doubt                 1
  Postponed                1
  Pending                  2

Needs a person: 1 item
  doubtful  IN_DOUBT  Step "pay" may or may not have happened: the page froze
      if it happened:  /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items settle 9 --done
      if it did not:   /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items settle 9 --not-done

Log: .reframe/logs/bot-2026-12-31.jsonl', '{"counts":{"success":1,"business":1,"system":0,"in_doubt":1,"postponed":1,"pending":1},"host":"vm","job":2,"need_person":1,"queue":"invoices","reason":"limit","state":"Successful","version":""}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (8, 'item.needs_person', 'c52f9f7e-0cf6-49b3-8caf-fe54309eacca/3', 'bot', 2, 13, 0, 1798697267932, false, false, 'item 13 (exhausted) in invoices', 'no answer', '{"code":"ERP_DOWN","message":"no answer","queue":"invoices","reference":"exhausted","status":"System exception"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (10, 'job.ended', 'bedd1766-8953-4c9c-899c-a4d58948d5d8', 'bot', 2, 0, 3, 1798697267993, false, false, 'bot ended on vm: 0 of 1 successful, 1 item for a person', '1 item needs a person.
2 items wait for their time, the first until 2999-01-01 00:00:00.
Finished: it ran to the end. 1 attempt in 220ms.

  Successful               0
  System exception         1
  Pending                  2

Needs a person: 1 item
  exhausted  ERP_DOWN  no answer
      to see why:      /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items show 13
      to try again:    /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items retry 13

Log: .reframe/logs/bot-2026-12-31.jsonl', '{"counts":{"success":0,"business":0,"system":1,"in_doubt":0,"postponed":0,"pending":0},"host":"vm","job":3,"need_person":1,"queue":"invoices","reason":"no_more_data","state":"Successful","version":""}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (12, 'job.ended', 'ddf8ec4c-b200-42b6-a772-b8f413c99f61', 'archivist', 3, 0, 4, 1798697269772, false, false, 'archivist ended on vm: 1 of 1 successful', '', '{"counts":{"success":1,"business":0,"system":0,"in_doubt":0,"postponed":0,"pending":0},"host":"vm","job":4,"need_person":0,"queue":"archive","reason":"no_more_data","state":"Successful","version":""}', '');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (13, 'item.approval_needed', '99e48f1a8e41c6586857c911419c1ae2eea5eb716a9f21d438bf45a3b693ce76', 'approver', 4, 15, 0, 1798697270524, false, false, 'item 15 (asked) in approvals', 'Pay it?', '{"code":"","message":"Pay it?","queue":"approvals","reference":"asked","status":"Needs approval"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (14, 'item.approval_needed', 'a2bec173afdbc2dc259e5514f65ede8d52c98fba485a87d3374d37df1cb96ec1', 'approver', 4, 16, 0, 1798697270553, false, false, 'item 16 (answered) in approvals', 'Pay it?', '{"code":"","message":"Pay it?","queue":"approvals","reference":"answered","status":"Needs approval"}', 'null');
INSERT INTO released_store.events OVERRIDING SYSTEM VALUE VALUES (16, 'job.ended', '797d4004-77fe-4074-af14-75a2ecd3e63b', 'approver', 4, 0, 5, 1798697270605, false, false, 'approver ended on vm: 0 of 2 successful, 2 items for a person', '2 items need a person.
Finished: it ran to the end. 2 attempts in 170ms.

  Successful               0
  Needs approval           2

Needs approval: 2 items
  asked  (item 15)  Pay it?
      to look:         /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items show 15
      to approve:      /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items approve 15 --if-version 3 --field Account=
      to reject:       /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items reject 15 --if-version 3
  answered  (item 16)  Pay it?
      to look:         /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items show 16
      to approve:      /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items approve 16 --if-version 3 --field Account=
      to reject:       /tmp/TestReleasedFormatsOpenWhole3731972453/001/reframe items reject 16 --if-version 3
  The next run goes on with those that have been answered.

Log: .reframe/logs/approver-2026-12-31.jsonl', '{"counts":{"success":0,"business":0,"system":0,"in_doubt":0,"postponed":0,"pending":0,"needs_approval":2},"host":"vm","job":5,"need_person":2,"queue":"approvals","reason":"no_more_data","state":"Successful","version":""}', 'null');


--
-- Data for Name: facts; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.facts VALUES ('id', '5616539e-0d3f-45b7-bd88-94a11271aa7a');


--
-- Data for Name: figures; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.figures VALUES (3, 'archivist', 1798696800000, '{"added":1,"outcomes":{"Successful":1},"handling":{"33":1},"waiting":{"136":1}}');


--
-- Data for Name: items; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (6, 1, 'New', 7, 7, 0, 0, 1, '41808111-05a3-4f51-aa41-b3153df3471e', '41808111-05a3-4f51-aa41-b3153df3471e', 0, 0, 'untried', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, 'key untried', 7, false, '', 1798697265224, 0, 0, 1798697265224, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (2, 1, 'Failed', 0, 3, 0, 1, 3, 'a35201c6-f998-4f58-b19c-0ace6c83eb2d', 'a35201c6-f998-4f58-b19c-0ace6c83eb2d', 0, 0, 'rejected', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, '', '', 'waiting', false, 0, 'key rejected', 3, false, '', 1798697265224, 1798697265318, 1798697265330, 1798697265330, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":5522437773607519205,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-31T06:07:45.327Z","ended":"2026-12-31T06:07:45.328Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":991198}]}
', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (1, 1, 'Successful', 0, 2, 0, 1, 5, '1b59e356-aa7f-4d1a-90b0-6e5719076c5e', '1b59e356-aa7f-4d1a-90b0-6e5719076c5e', 0, 0, 'paid', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 1, 'key paid', 2, false, '', 1798697265224, 1798697265266, 1798697265318, 1798697265318, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":1,"token":3018878790855002864,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-31T06:07:45.277Z","ended":"2026-12-31T06:07:45.318Z","steps":[{"name":"validate","outcome":"ok","took_ns":876553},{"name":"pay","outcome":"ok","took_ns":3621780}]}
', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (3, 1, 'Failed', 0, 4, 0, 1, 4, '6575b15b-35bb-4735-ab9c-a0c0fe39ebed', '6575b15b-35bb-4735-ab9c-a0c0fe39ebed', 0, 0, 'doubtful', '', '', '', 'Normal', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 1, 'key doubtful', 4, false, '', 1798697265224, 1798697265330, 1798697265356, 1798697265356, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":1,"token":6051103809666604587,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-31T06:07:45.338Z","ended":"2026-12-31T06:07:45.354Z","steps":[{"name":"validate","outcome":"ok","took_ns":5383023},{"name":"pay","outcome":"system","message":"the page froze","took_ns":823113}]}
', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (4, 1, 'Failed', 0, 5, 0, 1, 5, '98b398e4-1b87-493b-aed4-b4df43c73032', '98b398e4-1b87-493b-aed4-b4df43c73032', 0, 0, 'exhausted', '', '', '', 'Normal', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, 'key exhausted', 5, false, '', 1798697265224, 1798697265406, 1798697265410, 1798697265410, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":1882718038648820868,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"retry","at":"2026-12-31T06:07:45.391Z","started":"2026-12-31T06:07:45.386Z","ended":"2026-12-31T06:07:45.391Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":4031799}]}
{"job":1,"token":1882718038648820868,"worker":1,"number":4,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-31T06:07:45.409Z","ended":"2026-12-31T06:07:45.41Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":909746}]}
', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (5, 1, 'New', 1152953976750846976, 6, 0, 1, 3, '8470a32a-df02-42a0-881d-1d743480851f', '8470a32a-df02-42a0-881d-1d743480851f', 0, 0, 'postponed', '', '', '', 'Normal', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, 'key postponed', 6, false, '', 1798697265224, 1798697265427, 0, 1798697265437, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":1,"token":2176263618341980007,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-31T06:07:45.435Z","ended":"2026-12-31T06:07:45.435Z","steps":[{"name":"validate","outcome":"postponed","took_ns":885610}]}
', false, 0, 0, false, '', '', '', 0, '', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (7, 2, 'Successful', 0, 1125899906842624, 0, 2, 6, '5e2eafb1-4bd5-4d41-ba97-a92e3462251c', '5e2eafb1-4bd5-4d41-ba97-a92e3462251c', 0, 0, 'paid', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Successful', '', '', '', '', false, false, '', '', '', true, 2, '', 0, false, '', 1798697266946, 1798697267179, 1798697267252, 1798697267252, '{"Invoice":"paid","Vendor":"=Müller & Söhne","Amount":1250.05,"Due":{"date":"2026-03-04"},"Urgent":true,"Zip":"00501","Note":null}', '', '{"Receipt":"R-9","Fee":0.10}', '[{"step":"pay","done":true,"ended":true,"data":"{\"Invoice\":\"paid\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1250.05,\"Due\":{\"date\":\"2026-03-04\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}","output":"{\"Receipt\":\"R-9\",\"Fee\":0.10}"}]', '{"job":2,"token":1310180740139427982,"worker":1,"number":1,"retry":0,"status":"Successful","started":"2026-12-31T06:07:47.22Z","ended":"2026-12-31T06:07:47.252Z","steps":[{"name":"validate","outcome":"ok","took_ns":940694},{"name":"pay","outcome":"ok","took_ns":928501}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (9, 2, 'Failed', 0, 1125899906842624, 0, 2, 5, '58ba8b4d-e55f-4855-a994-a5b40bb4ab32', '58ba8b4d-e55f-4855-a994-a5b40bb4ab32', 0, 0, 'doubtful', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'In doubt', 'pay', 'IN_DOUBT', '', 'the page froze', false, false, '', '', 'waiting', true, 2, '', 0, false, '', 1798697266946, 1798697267272, 1798697267331, 1798697267331, '{"Invoice":"doubtful","Vendor":"=Müller & Söhne","Amount":1252.05,"Due":{"date":"2026-03-06"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '[{"step":"pay","ended":true,"data":"{\"Invoice\":\"doubtful\",\"Vendor\":\"=Müller \u0026 Söhne\",\"Amount\":1252.05,\"Due\":{\"date\":\"2026-03-06\"},\"Urgent\":true,\"Zip\":\"00501\",\"Note\":null}"}]', '{"job":2,"token":906813234368450217,"worker":1,"number":3,"retry":0,"status":"In doubt","step":"pay","code":"IN_DOUBT","message":"the page froze","started":"2026-12-31T06:07:47.305Z","ended":"2026-12-31T06:07:47.325Z","steps":[{"name":"validate","outcome":"ok","took_ns":979216},{"name":"pay","outcome":"system","message":"the page froze","took_ns":1028128}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (10, 2, 'Retried', 0, 1125899906842624, 0, 2, 3, 'cf89736e-1570-45fc-8971-6672a3069708', 'cf89736e-1570-45fc-8971-6672a3069708', 0, 0, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', false, false, '', '', '', false, 0, '', 0, false, '', 1798697266946, 1798697267345, 1798697267358, 1798697267358, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":9031584069370905757,"worker":1,"number":4,"retry":0,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","then":"later","at":"2026-12-31T06:07:47.358Z","started":"2026-12-31T06:07:47.355Z","ended":"2026-12-31T06:07:47.356Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":951243}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (11, 2, 'New', 1152953976750846976, 1125899906842624, 0, 2, 3, '989843c1-920f-4e25-b968-1c4a3266b5e6', '989843c1-920f-4e25-b968-1c4a3266b5e6', 0, 0, 'postponed', '', '', ',march,', 'High', 0, 32472144000000, true, '', 0, 0, 0, false, '', 'bot', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798697266946, 1798697267380, 0, 1798697267391, '{"Invoice":"postponed","Vendor":"=Müller & Söhne","Amount":1254.05,"Due":{"date":"2026-03-08"},"Urgent":true,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":1347588714959618898,"worker":1,"number":5,"retry":0,"status":"Postponed","step":"validate","at":"2999-01-01T00:00:00Z","started":"2026-12-31T06:07:47.387Z","ended":"2026-12-31T06:07:47.39Z","steps":[{"name":"validate","outcome":"postponed","took_ns":3319874}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (12, 2, 'New', 1125899906842624, 1125899906842624, 0, 0, 3, '6e06dc53-4403-4508-b606-87b231890e81', '6e06dc53-4403-4508-b606-87b231890e81', 0, 0, 'untried', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', '', '', '', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798697266946, 0, 0, 1798697268216, '{"Invoice":"untried","Vendor":"=Müller & Söhne","Amount":1255.05,"Due":{"date":"2026-03-09"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (8, 2, 'Failed', 0, 1125899906842624, 0, 2, 4, '18c966e4-07a9-4e75-ac4b-4477092bfe16', '18c966e4-07a9-4e75-ac4b-4477092bfe16', 0, 0, 'rejected', '', '', ',march,', 'High', 0, 0, false, '', 0, 0, 0, false, '', 'bot', 'Business exception', 'validate', 'OVER_LIMIT', '', 'above the limit', false, false, 'resolved', '', 'resolved', false, 0, '', 0, false, '', 1798697266946, 1798697267252, 1798697267272, 1798697268328, '{"Invoice":"rejected","Vendor":"=Müller & Söhne","Amount":1251.05,"Due":{"date":"2026-03-05"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":2,"token":4416114044434265343,"worker":1,"number":2,"retry":0,"status":"Business exception","step":"validate","code":"OVER_LIMIT","message":"above the limit","started":"2026-12-31T06:07:47.261Z","ended":"2026-12-31T06:07:47.263Z","steps":[{"name":"validate","outcome":"business","code":"OVER_LIMIT","message":"above the limit","took_ns":1848707}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (13, 2, 'Failed', 0, 1125899906842624, 0, 3, 3, 'c52f9f7e-0cf6-49b3-8caf-fe54309eacca', 'cf89736e-1570-45fc-8971-6672a3069708', 10, 10, 'exhausted', '', '', ',march,', 'High', 0, 0, false, '', 1, 1, 0, false, '', 'bot', 'System exception', 'validate', 'ERP_DOWN', '', 'no answer', true, false, '', '', 'waiting', false, 0, '', 0, false, '', 1798697267358, 1798697267911, 1798697267932, 1798697267932, '{"Invoice":"exhausted","Vendor":"=Müller & Söhne","Amount":1253.05,"Due":{"date":"2026-03-07"},"Urgent":false,"Zip":"00501","Note":null}', '', '', '', '{"job":3,"token":7090808785173508839,"worker":1,"number":1,"retry":1,"status":"System exception","step":"validate","code":"ERP_DOWN","message":"no answer","started":"2026-12-31T06:07:47.925Z","ended":"2026-12-31T06:07:47.932Z","steps":[{"name":"validate","outcome":"system","code":"ERP_DOWN","message":"no answer","took_ns":6578835}]}
', false, 0, 0, false, '', '', '', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (15, 4, 'New', 4611686018427387904, 1407374883553280, 0, 5, 3, 'ff162484-51b2-4fce-b2ae-527bd34a30d3', 'ff162484-51b2-4fce-b2ae-527bd34a30d3', 0, 0, 'asked', '', '', '', 'Normal', 0, 0, true, '', 0, 0, 0, false, '', 'approver', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798697270233, 1798697270504, 0, 1798697270524, '{"Amount":2}', '', '', '', '{"job":5,"token":4616047649747937139,"worker":1,"number":1,"retry":0,"status":"Postponed","step":"validate","started":"2026-12-31T06:07:50.515Z","ended":"2026-12-31T06:07:50.524Z","steps":[{"name":"validate","outcome":"asked","took_ns":8436729}],"question":{"name":"limit","text":"Pay it?","fields":["Account"],"shown":"1c1e6c01009f639296ba8fea7837bf42"}}
', false, 0, 0, false, '{"name":"limit","text":"Pay it?","fields":["Account"],"shown":"1c1e6c01009f639296ba8fea7837bf42","asked":"2026-12-31T06:07:50.524Z"}', '', '1c1e6c01009f639296ba8fea7837bf42', 0, 'root@vm', false, '', '');
INSERT INTO released_store.items OVERRIDING SYSTEM VALUE VALUES (16, 4, 'New', 1407374883553280, 1407374883553280, 0, 5, 4, '058620f3-caed-45c3-b4db-2d3e5ddb9792', '058620f3-caed-45c3-b4db-2d3e5ddb9792', 0, 0, 'answered', '', '', '', 'Normal', 0, 1798697270954, false, '', 0, 0, 0, false, '', 'approver', 'Postponed', 'validate', '', '', '', false, false, '', '', '', false, 0, '', 0, false, '', 1798697270361, 1798697270524, 0, 1798697270954, '{"Amount":3}', '', '', '', '{"job":5,"token":5703757960989241377,"worker":1,"number":2,"retry":0,"status":"Postponed","step":"validate","started":"2026-12-31T06:07:50.536Z","ended":"2026-12-31T06:07:50.552Z","steps":[{"name":"validate","outcome":"asked","took_ns":15979631}],"question":{"name":"limit","text":"Pay it?","fields":["Account"],"shown":"0203e42ce6576028bd9ff9b375065342"}}
', false, 0, 0, false, '', '[{"question":{"name":"limit","text":"Pay it?","fields":["Account"],"shown":"0203e42ce6576028bd9ff9b375065342"},"approved":true,"by":"root@vm","at":"2026-12-31T06:07:50.954Z","note":"spoke to the buyer","values":"{\"Account\":\"4711\"}"}]', '0203e42ce6576028bd9ff9b375065342', 0, 'root@vm', false, '', '');


--
-- Data for Name: job_logs; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.job_logs VALUES (1, 0, 979, 1798697265530, '06:07:44 WARN  There is no Config.xlsx here or in Data, so the defaults apply.
06:07:45 WARN  This is a new store, which knows of no earlier work: postgres://127.0.0.1:54329/postgres.
06:07:45 INFO  paid: Starting transaction 1
06:07:45 INFO  paid: Transaction succeeded.
06:07:45 INFO  rejected: Starting transaction 2
06:07:45 ERROR rejected: Business exception. above the limit  code=OVER_LIMIT  step=validate
06:07:45 INFO  doubtful: Starting transaction 3
06:07:45 ERROR doubtful: System exception. Step "pay" is in doubt. the page froze  code=IN_DOUBT  step=pay
06:07:45 INFO  exhausted: Starting transaction 4
06:07:45 WARN  exhausted: System exception. Retry 1 follows. no answer  code=ERP_DOWN  step=validate
06:07:45 INFO  exhausted: Starting transaction 4
06:07:45 ERROR exhausted: System exception. no answer  code=ERP_DOWN  step=validate
06:07:45 INFO  postponed: Starting transaction 5
06:07:45 INFO  postponed: Postponed until 2999-01-01T00:00:00Z.  step=validate
');
INSERT INTO released_store.job_logs VALUES (2, 0, 741, 1798697267420, '06:07:47 WARN  There is no Config.xlsx here or in Data, so the defaults apply.
06:07:47 INFO  paid: Starting transaction 1
06:07:47 INFO  paid: Transaction succeeded.
06:07:47 INFO  rejected: Starting transaction 2
06:07:47 ERROR rejected: Business exception. above the limit  code=OVER_LIMIT  step=validate
06:07:47 INFO  doubtful: Starting transaction 3
06:07:47 ERROR doubtful: System exception. Step "pay" is in doubt. the page froze  code=IN_DOUBT  step=pay
06:07:47 INFO  exhausted: Starting transaction 4
06:07:47 WARN  exhausted: System exception. Retry 1 follows. no answer  code=ERP_DOWN  step=validate
06:07:47 INFO  postponed: Starting transaction 5
06:07:47 INFO  postponed: Postponed until 2999-01-01T00:00:00Z.  step=validate
');
INSERT INTO released_store.job_logs VALUES (3, 0, 212, 1798697267968, '06:07:47 WARN  There is no Config.xlsx here or in Data, so the defaults apply.
06:07:47 INFO  exhausted: Starting transaction 1
06:07:47 ERROR exhausted: System exception. no answer  code=ERP_DOWN  step=validate
');
INSERT INTO released_store.job_logs VALUES (5, 0, 345, 1798697270580, '06:07:50 WARN  There is no Config.xlsx here or in Data, so the defaults apply.
06:07:50 INFO  asked: Starting transaction 1
06:07:50 INFO  asked: Waiting for a person to answer "limit": Pay it?  step=validate
06:07:50 INFO  answered: Starting transaction 2
06:07:50 INFO  answered: Waiting for a person to answer "limit": Pay it?  step=validate
');


--
-- Data for Name: jobs; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (5, '797d4004-77fe-4074-af14-75a2ecd3e63b', 4, 'approver', 'vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/reframe/locks/797d4004-77fe-4074-af14-75a2ecd3e63b', 'Successful', 'no_more_data', '', '', '{}', true, false, false, 1798697270486, 1798697270486, 60000, 1798697270592, '', 0, false, '', 'command', '{"success":0,"business":0,"system":0,"in_doubt":0,"postponed":0,"pending":0,"needs_approval":2}', '');
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (1, '4a2ac8ce-20af-4a4f-b461-008363bd70e2', 1, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/reframe/locks/4a2ac8ce-20af-4a4f-b461-008363bd70e2', 'Successful', 'limit', '', '', '{"InputFile":"invoices.xlsx","KeyColumn":"Invoice","MaxRetryNumber":1}', true, false, false, 1798697265214, 1798697265214, 60000, 1798697265538, '', 2, false, '', 'command', '{"success":1,"business":1,"system":1,"in_doubt":1,"postponed":1,"pending":0}', '');
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (2, '35eaa3ec-9e3a-49d0-9f1a-37b15b03a0da', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/reframe/locks/35eaa3ec-9e3a-49d0-9f1a-37b15b03a0da', 'Successful', 'limit', '', '', '{"OncePer":"batch"}', true, false, false, 1798697267120, 1798697267120, 60000, 1798697267430, 'batch', 2, false, '', 'command', '{"success":1,"business":1,"system":0,"in_doubt":1,"postponed":1,"pending":1}', '');
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (3, 'bedd1766-8953-4c9c-899c-a4d58948d5d8', 2, 'bot', 'vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/reframe/locks/bedd1766-8953-4c9c-899c-a4d58948d5d8', 'Successful', 'no_more_data', '', '', '{"OncePer":"batch"}', true, false, false, 1798697267865, 1798697267865, 60000, 1798697267973, 'batch', 0, false, '', 'command', '{"success":0,"business":0,"system":1,"in_doubt":0,"postponed":0,"pending":0}', '');
INSERT INTO released_store.jobs OVERRIDING SYSTEM VALUE VALUES (4, 'ddf8ec4c-b200-42b6-a772-b8f413c99f61', 3, 'archivist', 'vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/reframe/locks/ddf8ec4c-b200-42b6-a772-b8f413c99f61', 'Successful', 'no_more_data', '', '', '{}', true, false, false, 1798697269676, 1798697269676, 60000, 1798697269764, '', 1, false, '', 'command', '{"success":1,"business":0,"system":0,"in_doubt":0,"postponed":0,"pending":0}', '');


--
-- Data for Name: ledger; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.ledger VALUES ('268ad70eb5bc4737a2ae28162cbca301', 'bot', 1, '560142155f0f483d5a60dbfe8d9f7757', 'invoice', false, 1, true, 'open', 'e6a91f8d46d00a4fe7cc524775fbae51', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('c154724d389e4bf89ffe805352e84bfd', 'bot', 3, 'e9370d9190921fc05d62c4bc7f381df5', 'invoice', false, 1, true, 'open', '4120f394aae3e7144188148c2b65d842', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('268ad70eb5bc4737a2ae28162cbca301', 'bot', 7, '560142155f0f483d5a60dbfe8d9f7757', 'invoice', false, 2, false, 'open', 'e6a91f8d46d00a4fe7cc524775fbae51', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('c154724d389e4bf89ffe805352e84bfd', 'bot', 9, 'e9370d9190921fc05d62c4bc7f381df5', 'invoice', false, 2, false, 'open', '4120f394aae3e7144188148c2b65d842', '', '[{"step":"pay"}]');
INSERT INTO released_store.ledger VALUES ('20cd938a2ea64f612b3523bc9219130c', 'bot', 8, '5a6d1d92394709f1c88183909cce3fcc', 'invoice', false, 2, false, 'done', '60e15a575b656f7a5752aa2f79e9a48b', '', '');
INSERT INTO released_store.ledger VALUES ('06ffaca77b9e061c99f5e3ff25851ba2', 'archivist', 14, 'a8e5a1cc1ceb42264a0201f4e6c07e39', '', false, 3, false, 'done', 'f1815fa8c07e809d99a54805423caf8f', '', '[{"step":"pay","done":true,"ended":true}]');


--
-- Data for Name: ledger_columns; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.ledger_columns VALUES ('bot', 'invoice');
INSERT INTO released_store.ledger_columns VALUES ('archivist', '');


--
-- Data for Name: listeners; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: lost_keys; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: message_events; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: messages; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: purged; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.purged VALUES (3, '06ffaca77b9e061c99f5e3ff25851ba2a587068b9f16d30b1d1c5e612321fb2a', 0, '{"data_hash":"f1815fa8c07e809d99a54805423caf8f"}');
INSERT INTO released_store.purged VALUES (3, '2589b73e6a963bb53e642509c9a4e21c138a8bb3c43f452e4fd8858da8cc45d5', 0, '{"data_hash":"f1815fa8c07e809d99a54805423caf8f"}');


--
-- Data for Name: queues; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (1, '374fffaf-4c24-48a6-800d-fe4297f51442', 'bot', 'invoices/Invoices', 'invoices/invoices', 1, '', '', false, '{"max_retries":0,"retry_application":false,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":0,"fail_dead":false,"unique":false,"allow_edit":false}', '{"file":"/tmp/TestReleasedFormatsOpenWhole3731972453/005/invoices.xlsx","name":"Invoices","key":"invoice","columns":["Invoice","Vendor","Amount","Due","Urgent","Zip","Note"],"column_numbers":[1,2,3,4,5,6,7],"results":"/tmp/TestReleasedFormatsOpenWhole3731972453/005/invoices.results.xlsx"}', 1798697265214, 1, false, '', 0);
INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (2, '870d3c74-9efb-4631-aa63-cd72b25ce5c3', '', 'invoices', 'invoices', 0, 'Finance', 'Invoices to pay', false, '{"max_retries":2,"retry_application":true,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":1440,"fail_dead":true,"unique":true,"allow_edit":true}', '{"key":"Invoice"}', 1798697266778, 1, false, '', 0);
INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (3, '10ee8965-018c-44dd-8294-ef865e16ab72', '', 'archive', 'archive', 0, '', '', false, '{"max_retries":0,"retry_application":false,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":1440,"fail_dead":true,"unique":true,"allow_edit":true}', '{}', 1798697269448, 1, false, '', 0);
INSERT INTO released_store.queues OVERRIDING SYSTEM VALUE VALUES (4, 'ec7b1b8a-0ced-42e8-978e-64b7b528a707', '', 'approvals', 'approvals', 0, '', '', false, '{"max_retries":0,"retry_application":false,"retry_business":false,"retry_abandoned":false,"abandon_new_minutes":0,"abandon_in_progress_minutes":1440,"fail_dead":true,"unique":false,"allow_edit":true}', '{}', 1798697270113, 1, false, '', 0);


--
-- Data for Name: reframe_version; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.reframe_version VALUES (1, 0, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (2, 1, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (3, 2, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (4, 3, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (5, 4, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (6, 5, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (7, 6, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (8, 7, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (9, 8, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (10, 9, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (11, 10, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (12, 11, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (13, 12, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (14, 13, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (15, 14, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (16, 15, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (17, 16, true, '2026-12-31 06:07:44.325596');
INSERT INTO released_store.reframe_version VALUES (18, 17, true, '2026-12-31 06:07:44.325596');


--
-- Data for Name: refused_starts; Type: TABLE DATA; Schema: released_store; Owner: -
--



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
-- Data for Name: tokens; Type: TABLE DATA; Schema: released_store; Owner: -
--



--
-- Data for Name: users; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (1, 'admin', 'admin', 'admin', '[]', '', false, 1798697268696, 1);
INSERT INTO released_store.users OVERRIDING SYSTEM VALUE VALUES (2, 'clerk', 'clerk', 'reader', '["Finance"]', '$2a$10$8HFzB8qszuK4CGA/DaNJV.mk61XPc9bbadGkvUgdXeXp6Hfo.RVji', false, 1798697269136, 1);


--
-- Data for Name: watchers; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.watchers VALUES ('dd1bea6f6d787774-1', 'watched', 'inbox in', 'vm', '', '(devel)', '{"grace":300000000000}', 0, '', '', true, 1798697271170, 1798697271113, '', '', 0, 0, false);


--
-- Data for Name: written_files; Type: TABLE DATA; Schema: released_store; Owner: -
--

INSERT INTO released_store.written_files VALUES ('vm', '/tmp/TestReleasedFormatsOpenWhole3731972453/005/invoices.results.xlsx', 1, '059e6afb3cda8f52247eb7ed4362bf0421666912bcea2b907b4833c7cc797373', 1798697265524);


--
-- Name: assets_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.assets_id_seq', 2, true);


--
-- Name: audit_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.audit_id_seq', 23, true);


--
-- Name: drops_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.drops_id_seq', 1, true);


--
-- Name: events_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.events_id_seq', 16, true);


--
-- Name: items_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.items_id_seq', 16, true);


--
-- Name: jobs_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.jobs_id_seq', 5, true);


--
-- Name: queues_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.queues_id_seq', 4, true);


--
-- Name: reframe_version_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.reframe_version_id_seq', 18, true);


--
-- Name: refused_starts_id_seq; Type: SEQUENCE SET; Schema: released_store; Owner: -
--

SELECT pg_catalog.setval('released_store.refused_starts_id_seq', 1, false);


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
-- Name: attachments attachments_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (root_id, item_id, name_key);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);


--
-- Name: block_statuses block_statuses_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.block_statuses
    ADD CONSTRAINT block_statuses_pkey PRIMARY KEY (block, queue_id, status);


--
-- Name: blocks blocks_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (block);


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
-- Name: drops drops_guid_key; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.drops
    ADD CONSTRAINT drops_guid_key UNIQUE (guid);


--
-- Name: drops drops_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.drops
    ADD CONSTRAINT drops_pkey PRIMARY KEY (id);


--
-- Name: due_times due_times_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.due_times
    ADD CONSTRAINT due_times_pkey PRIMARY KEY (bot, work, due);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);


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
-- Name: job_logs job_logs_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.job_logs
    ADD CONSTRAINT job_logs_pkey PRIMARY KEY (job_id, start);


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
-- Name: listeners listeners_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.listeners
    ADD CONSTRAINT listeners_pkey PRIMARY KEY (destination, bot, choice);


--
-- Name: lost_keys lost_keys_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.lost_keys
    ADD CONSTRAINT lost_keys_pkey PRIMARY KEY (key_hash, bot, queue_id, sign, data_hash);


--
-- Name: message_events message_events_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.message_events
    ADD CONSTRAINT message_events_pkey PRIMARY KEY (event_id, destination);


--
-- Name: messages messages_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (guid);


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
-- Name: refused_starts refused_starts_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.refused_starts
    ADD CONSTRAINT refused_starts_pkey PRIMARY KEY (id);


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
-- Name: watchers watchers_pkey; Type: CONSTRAINT; Schema: released_store; Owner: -
--

ALTER TABLE ONLY released_store.watchers
    ADD CONSTRAINT watchers_pkey PRIMARY KEY (id);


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
-- Name: block_statuses_new; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX block_statuses_new ON released_store.block_statuses USING btree (block) WHERE (status = 'New'::text);


--
-- Name: block_sums_block; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX block_sums_block ON released_store.block_sums USING btree (block);


--
-- Name: block_sums_latest; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX block_sums_latest ON released_store.block_sums USING btree (kind, latest);


--
-- Name: drops_state; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX drops_state ON released_store.drops USING btree (bot, state);


--
-- Name: events_at; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX events_at ON released_store.events USING btree (at);


--
-- Name: events_identity; Type: INDEX; Schema: released_store; Owner: -
--

CREATE UNIQUE INDEX events_identity ON released_store.events USING btree (type, identity);


--
-- Name: figures_quarter; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX figures_quarter ON released_store.figures USING btree (quarter);


--
-- Name: items_asking; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_asking ON released_store.items USING btree (id) WHERE (question <> ''::text);


--
-- Name: items_chain; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_chain ON released_store.items USING btree (root_id) WHERE (root_id <> 0);


--
-- Name: items_deadline; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_deadline ON released_store.items USING btree (deadline) WHERE ((deadline <> 0) AND ((status = 'New'::text) OR (status = 'InProgress'::text)));


--
-- Name: items_fallout; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_fallout ON released_store.items USING btree (fallout, id) WHERE (fallout <> ''::text);


--
-- Name: items_fallout_ended; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_fallout_ended ON released_store.items USING btree (fallout, queue_id, ended) WHERE (fallout <> ''::text);


--
-- Name: items_left; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_left ON released_store.items USING btree (queue_id) WHERE ((sheet_row = 0) AND (ident <> ''::text));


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
-- Name: items_started; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_started ON released_store.items USING btree (bot) WHERE (once AND (status <> 'Successful'::text) AND (status <> 'Retried'::text) AND (resolution = ''::text));


--
-- Name: items_turn; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX items_turn ON released_store.items USING btree (queue_id, status, turn, id);


--
-- Name: jobs_bot; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_bot ON released_store.jobs USING btree (bot, id);


--
-- Name: jobs_died; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_died ON released_store.jobs USING btree (queue_id) WHERE (reason = 'died'::text);


--
-- Name: jobs_running; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_running ON released_store.jobs USING btree (queue_id) WHERE (state = 'Running'::text);


--
-- Name: jobs_running_bot; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_running_bot ON released_store.jobs USING btree (bot, state) WHERE (state = 'Running'::text);


--
-- Name: jobs_unentered; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX jobs_unentered ON released_store.jobs USING btree (bot, in_ledger, queue_id) WHERE (in_ledger = false);


--
-- Name: ledger_item; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX ledger_item ON released_store.ledger USING btree (item_id);


--
-- Name: ledger_twin; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX ledger_twin ON released_store.ledger USING btree (twin_hash);


--
-- Name: message_events_message; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX message_events_message ON released_store.message_events USING btree (message);


--
-- Name: messages_waiting; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX messages_waiting ON released_store.messages USING btree (destination) WHERE (delivered = 0);


--
-- Name: purged_related; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX purged_related ON released_store.purged USING btree (related_id) WHERE (related_id <> 0);


--
-- Name: queues_active; Type: INDEX; Schema: released_store; Owner: -
--

CREATE INDEX queues_active ON released_store.queues USING btree (bot, idle) WHERE (idle = false);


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


