-- These are the tables of format 1. A later migration may change them, so programs read the views of views.sql.
--
-- Columns ending in _ns are nanoseconds on a clock, which is one boot of one host. Anchors turn them into UTC.

CREATE TABLE clocks (
  clock_id INTEGER PRIMARY KEY,
  host TEXT NOT NULL,
  boot_id TEXT NOT NULL,
  UNIQUE (host, boot_id)
);

-- An anchor holds until the next. None begins inside a phase, so a phase and its readings share one.
CREATE TABLE clock_anchors (
  clock_id INTEGER NOT NULL REFERENCES clocks,
  from_ns INTEGER NOT NULL,
  utc_offset_ns INTEGER NOT NULL,
  PRIMARY KEY (clock_id, from_ns)
) WITHOUT ROWID;

-- Raw data -------------------------------------------------------------------------------------------------

-- One process listening to one source. The process is named so that a killed one can be told from a live one.
-- A copy of a recording names none.
CREATE TABLE recordings (
  recording_id INTEGER PRIMARY KEY,
  uuid TEXT NOT NULL UNIQUE,
  clock_id INTEGER NOT NULL REFERENCES clocks,
  source TEXT NOT NULL,
  pid INTEGER,
  process_start_ticks INTEGER,
  started_ns INTEGER NOT NULL,
  ended_ns INTEGER,
  rejected_inputs INTEGER NOT NULL DEFAULT 0
);

-- part_of is a JSON array of keys. least_w is the power below which the clamp is unreliable.
CREATE TABLE channels (
  channel_id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES recordings,
  key TEXT NOT NULL,
  unit TEXT NOT NULL,
  is_main INTEGER NOT NULL,
  covers TEXT NOT NULL,
  part_of TEXT NOT NULL,
  caveat TEXT NOT NULL,
  least_w REAL,
  is_apparent INTEGER NOT NULL,
  UNIQUE (recording_id, key)
);

-- delay_ns is derived from the counters: how long the frame was held up on its way.
CREATE TABLE frames (
  frame_id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES recordings,
  arrived_ns INTEGER NOT NULL,
  counter INTEGER,
  simulated INTEGER NOT NULL,
  delay_ns INTEGER NOT NULL DEFAULT 0,
  reported_ns INTEGER GENERATED ALWAYS AS (arrived_ns - delay_ns) VIRTUAL
);
-- It holds all that an analysis reads of a frame.
CREATE INDEX frames_by_time ON frames (recording_id, reported_ns, simulated);
-- With that one, it finds any frame by its arrival, which is the same in every copy.
CREATE INDEX delayed_frames ON frames (recording_id, arrived_ns) WHERE delay_ns != 0;

CREATE TABLE samples (
  frame_id INTEGER NOT NULL REFERENCES frames,
  channel_id INTEGER NOT NULL REFERENCES channels,
  value REAL NOT NULL,
  PRIMARY KEY (frame_id, channel_id)
) WITHOUT ROWID;

CREATE TABLE recording_gaps (
  recording_id INTEGER NOT NULL REFERENCES recordings,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER,
  reason TEXT NOT NULL,
  PRIMARY KEY (recording_id, start_ns)
) WITHOUT ROWID;

-- Rows are added, never changed. A reading takes the newest that covers it, a campaign's (which ends with it)
-- before a recorder's. Its value is then gain * printed + zero_offset + curvature * printed^2, where the last term
-- goes on straight beyond curved_until.
CREATE TABLE timings (
  timing_id INTEGER PRIMARY KEY,
  channel_id INTEGER NOT NULL REFERENCES channels,
  from_ns INTEGER NOT NULL,
  campaign_id INTEGER REFERENCES campaign_records,
  period_ns INTEGER NOT NULL,
  window_ns INTEGER NOT NULL,
  lag_ns INTEGER NOT NULL,
  slack_ns INTEGER NOT NULL,
  origin TEXT NOT NULL,
  on_change INTEGER NOT NULL,
  accuracy REAL,
  scale_verified INTEGER NOT NULL,
  gain REAL NOT NULL DEFAULT 1,
  zero_offset REAL NOT NULL DEFAULT 0,
  curvature REAL NOT NULL DEFAULT 0,
  curved_until REAL NOT NULL DEFAULT 0
);
CREATE INDEX timings_by_channel ON timings (channel_id, from_ns);
CREATE INDEX timings_by_campaign ON timings (campaign_id, channel_id);

-- Campaigns ------------------------------------------------------------------------------------------------

-- channel_keys is a JSON array; plan and machine are JSON objects. A copy belongs to another database, so whatever its
-- status, nothing here runs, stops or recovers it. Export and merge carry each table with a campaign_id or a phase_id.
CREATE TABLE campaign_records (
  campaign_id INTEGER PRIMARY KEY AUTOINCREMENT,
  uuid TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  label TEXT NOT NULL,
  notes TEXT NOT NULL,
  host TEXT NOT NULL,
  started_utc_ns INTEGER NOT NULL,
  status TEXT NOT NULL,
  reason TEXT NOT NULL,
  simulated INTEGER NOT NULL,
  source TEXT NOT NULL,
  channel_keys TEXT NOT NULL,
  baseline TEXT NOT NULL,
  margin_share REAL NOT NULL,
  margin_least_w REAL NOT NULL,
  finished_blocks INTEGER,
  plan TEXT NOT NULL,
  machine TEXT NOT NULL,
  alpha REAL NOT NULL,
  supply_curve TEXT NOT NULL,
  is_copy INTEGER NOT NULL DEFAULT 0
);

-- The stretches of recordings that belong to a campaign, and so are never pruned.
CREATE TABLE campaign_recordings (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  recording_id INTEGER NOT NULL REFERENCES recordings,
  from_ns INTEGER NOT NULL,
  until_ns INTEGER,
  PRIMARY KEY (campaign_id, recording_id, from_ns)
) WITHOUT ROWID;

CREATE TABLE campaign_loads (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  load TEXT NOT NULL,
  rate REAL,
  maximum REAL,
  workers INTEGER NOT NULL,
  cpu_share REAL NOT NULL,
  PRIMARY KEY (campaign_id, load)
) WITHOUT ROWID;

-- Work that runs to its end, in the order given. parameters is a JSON object of texts.
CREATE TABLE campaign_tasks (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  condition TEXT NOT NULL,
  against TEXT,
  parameters TEXT NOT NULL,
  UNIQUE (campaign_id, condition)
);

-- pattern is a JSON array of the times, in ns, at which a calibrating load went off and on in turn. It is empty for a fit
-- that was made to the campaign's phases, or taken over from an earlier campaign.
CREATE TABLE timing_fits (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  source TEXT NOT NULL,
  key TEXT NOT NULL,
  period_ns INTEGER NOT NULL,
  window_ns INTEGER NOT NULL,
  lag_ns INTEGER NOT NULL,
  slack_ns INTEGER NOT NULL,
  window_low_ns INTEGER NOT NULL,
  window_high_ns INTEGER NOT NULL,
  lag_low_ns INTEGER NOT NULL,
  lag_high_ns INTEGER NOT NULL,
  r_squared REAL NOT NULL,
  noise_w REAL NOT NULL,
  rise_w REAL NOT NULL,
  responds INTEGER NOT NULL,
  is_used INTEGER NOT NULL,
  pattern TEXT NOT NULL,
  UNIQUE (campaign_id, source, key)
);

-- The scale is the one that follows from this point and the `points` - 1 before it in its series.
CREATE TABLE reference_points (
  campaign_id INTEGER PRIMARY KEY REFERENCES campaign_records,
  source TEXT NOT NULL,
  key TEXT NOT NULL,
  true_w REAL NOT NULL,
  printed REAL NOT NULL,
  gain REAL NOT NULL,
  zero_offset REAL NOT NULL,
  curvature REAL NOT NULL,
  curved_until REAL NOT NULL,
  points INTEGER NOT NULL,
  verifies_scale INTEGER NOT NULL
);

CREATE TABLE campaign_warnings (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  warning TEXT NOT NULL,
  UNIQUE (campaign_id, warning)
);

CREATE TABLE phase_records (
  phase_id INTEGER PRIMARY KEY,
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  clock_id INTEGER NOT NULL REFERENCES clocks,
  block INTEGER,
  attempt INTEGER NOT NULL,
  condition TEXT NOT NULL,
  start_ns INTEGER NOT NULL,
  end_ns INTEGER,
  status TEXT NOT NULL,
  reason TEXT NOT NULL
);
CREATE INDEX phases_by_campaign ON phase_records (campaign_id);
CREATE INDEX phases_by_end ON phase_records (clock_id, block IS NULL, end_ns);

CREATE TABLE phase_metrics (
  phase_id INTEGER NOT NULL REFERENCES phase_records,
  load TEXT NOT NULL,
  metric TEXT NOT NULL,
  unit TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (phase_id, load, metric)
) WITHOUT ROWID;

CREATE TABLE phase_states (
  phase_id INTEGER NOT NULL REFERENCES phase_records,
  metric TEXT NOT NULL,
  unit TEXT NOT NULL,
  value REAL NOT NULL,
  PRIMARY KEY (phase_id, metric)
) WITHOUT ROWID;

-- Training sets, from which processors are ranked -------------------------------------------------------------

-- A set belongs to no campaign: many may measure it, in the service's database too. file is empty if it was measured.
-- devices, processors and features are JSON arrays of names.
CREATE TABLE training_sets (
  set_id INTEGER PRIMARY KEY,
  uuid TEXT NOT NULL UNIQUE,
  host TEXT NOT NULL,
  file TEXT NOT NULL,
  devices TEXT NOT NULL,
  processors TEXT NOT NULL,
  features TEXT NOT NULL
);

-- features, seconds and joules are JSON arrays, in the order of the set's names. Only joules may hold a null.
CREATE TABLE training_rows (
  set_id INTEGER NOT NULL REFERENCES training_sets,
  program TEXT NOT NULL,
  kernel TEXT NOT NULL,
  size TEXT NOT NULL,
  features TEXT NOT NULL,
  seconds TEXT NOT NULL,
  joules TEXT NOT NULL,
  simulated INTEGER NOT NULL,
  campaign_uuid TEXT NOT NULL,
  saved_utc_ns INTEGER NOT NULL,
  UNIQUE (set_id, program, kernel, size)
);

-- varying, filtered and wrapped are JSON arrays of places in the set's features.
CREATE TABLE training_models (
  set_id INTEGER NOT NULL REFERENCES training_sets,
  rank_by TEXT NOT NULL,
  varying TEXT NOT NULL,
  filtered TEXT NOT NULL,
  wrapped TEXT NOT NULL,
  selection TEXT NOT NULL,
  neighbours INTEGER NOT NULL,
  reach REAL NOT NULL,
  near_sharpness REAL NOT NULL,
  far_sharpness REAL NOT NULL,
  midpoint REAL NOT NULL,
  saved_utc_ns INTEGER NOT NULL,
  UNIQUE (set_id, rank_by)
);

-- Results, cached so that plain SQL sees them. They can always be computed again from the tables above. -----

CREATE TABLE cached_phase_power (
  phase_id INTEGER NOT NULL REFERENCES phase_records,
  source TEXT NOT NULL,
  channel TEXT NOT NULL,
  watts REAL NOT NULL,
  whole_phase_w REAL NOT NULL,
  readings_used INTEGER NOT NULL,
  used_from_ns INTEGER NOT NULL,
  settled INTEGER,
  PRIMARY KEY (phase_id, source, channel)
) WITHOUT ROWID;

CREATE TABLE cached_profile (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  source TEXT NOT NULL,
  channel TEXT NOT NULL,
  condition TEXT NOT NULL,
  watts REAL NOT NULL,
  low_w REAL,
  high_w REAL,
  whole_phase_w REAL NOT NULL,
  rise_w REAL,
  rise_low_w REAL,
  rise_high_w REAL,
  meter_uncertainty_w REAL,
  runs INTEGER NOT NULL,
  UNIQUE (campaign_id, source, channel, condition)
);

-- causes and lost_work are JSON arrays, as in `results --json`.
CREATE TABLE cached_superposition (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  source TEXT NOT NULL,
  channel TEXT NOT NULL,
  condition TEXT NOT NULL,
  baseline TEXT NOT NULL,
  predicted_w REAL NOT NULL,
  measured_w REAL NOT NULL,
  interaction_w REAL NOT NULL,
  low_w REAL,
  high_w REAL,
  decision_low_w REAL,
  decision_high_w REAL,
  margin_w REAL NOT NULL,
  verdict TEXT NOT NULL,
  trivial INTEGER NOT NULL,
  causes TEXT NOT NULL,
  lost_work TEXT NOT NULL,
  UNIQUE (campaign_id, source, channel, condition, baseline)
);

CREATE TABLE cached_phase_energy (
  phase_id INTEGER PRIMARY KEY REFERENCES phase_records,
  joules REAL NOT NULL,
  readings_used INTEGER NOT NULL,
  before_w REAL NOT NULL,
  after_w REAL NOT NULL
);

CREATE TABLE cached_task_figures (
  campaign_id INTEGER NOT NULL REFERENCES campaign_records,
  condition TEXT NOT NULL,
  figure TEXT NOT NULL,
  unit TEXT NOT NULL,
  value REAL NOT NULL,
  low REAL,
  high REAL,
  ratio REAL,
  ratio_low REAL,
  ratio_high REAL,
  runs INTEGER NOT NULL,
  UNIQUE (campaign_id, condition, figure)
);
