//! Every constant of the cost model and of the planner's policy.
//!
//! A name ends in its unit. `SECONDS` are those of one Intel Xeon core at 2.8 GHz with AVX-512, and only their ratios
//! decide a plan. `WORK` is counted in edges built. A `SHARE` or a `FACTOR` has no unit.
//!
//! Each group names the command that fits it. `rowsweep bench` prints the measured times to build and to run, and
//! `rowsweep explain` with the same arguments prints the estimate. Afterwards run `benches/planner.py`, which compares
//! the planner's choices with the quickest strategy, and the test `choices`, which pins them.

/// Building a graph. Fit by the build time of `rowsweep bench knights Nx100 N=6..13 --mod 1e9+7 --strategy cells`.
pub(super) mod build {
    /// One unit of work, while the graph stays in the cache.
    pub(crate) const UNIT_SECONDS: f64 = 80e-9;
    pub(crate) const CACHED_WORK: f64 = 2e5;
    /// One unit beyond [`CACHED_WORK`], and one that is spent on compiling the rule.
    pub(crate) const SLOW_UNIT_SECONDS: f64 = 220e-9;
    /// Starting any attempt, which lowers the rule.
    pub(crate) const START_SECONDS: f64 = 1e-4;
    /// Building is this much slower if each edge also renumbers a partition.
    pub(crate) const PARTITIONS_FACTOR: f64 = 1.7;
    /// A state of this many columns takes as long to hash and to store as the rest of its edge's work.
    pub(crate) const STATE_COLUMNS: u64 = 32;
    /// Laying out one cell of a board whose rows do not repeat.
    pub(crate) const LAYOUT_SECONDS: f64 = 6e-7;
    pub(crate) const LAYOUT_WORK: u64 = 8;
    /// For a graph of which only the states are counted: the edges that leave a state, and its memory with them.
    pub(crate) const EDGES_PER_STATE: f64 = 1.4;
    pub(crate) const STATE_BYTES: f64 = 90.0;
    /// The most memory that a trend ascribes to one unit of work.
    pub(crate) const MOST_UNIT_BYTES: f64 = 200.0;
}

/// Sharing a sweep among threads. Fit by `rowsweep bench knights 12x100 -k 200 --mod 1e9+7` with each `--threads`.
pub(super) mod threads {
    /// A shorter sweep runs on one thread.
    pub(crate) const SHARED_FROM_SECONDS: f64 = 5e-3;
    /// What each further thread adds to the speed: of the kernel, and of `frontier`.
    pub(crate) const KERNEL_SHARE: f64 = 0.8;
    pub(crate) const FRONTIER_SHARE: f64 = 0.9;
}

/// `cells` and `rows`. Fit by the run time of `rowsweep bench knights Nx100 N=6..12 -k 20`, with and without `--mod`.
pub(super) mod stored {
    /// The share of the edges that contraction leaves, and the slots for each state: of `cells`, and of `rows`.
    pub(crate) const CELLS_EDGE_SHARE: f64 = 0.5;
    pub(crate) const CELLS_SLOTS: f64 = 2.5;
    pub(crate) const ROWS_SLOTS: f64 = 2.0;
    /// Contracting one edge, and its memory afterwards.
    pub(crate) const CONTRACTION_SECONDS: f64 = 15e-9;
    pub(crate) const EDGE_BYTES: f64 = 20.0;
    /// Sweeping one edge, whatever its lanes, and starting one row.
    pub(crate) const EDGE_SECONDS: f64 = 0.9e-9;
    pub(crate) const ROW_SECONDS: f64 = 50e-9;
    /// Adding one byte of lanes, in an arena of fewer than so many bytes: the two caches, and memory.
    pub(crate) const BYTE_SECONDS: [(f64, f64); 3] = [(6e-12, 1e6), (15e-12, 3e7), (50e-12, f64::INFINITY)];
    /// The pass that bounds an exact count, in passes of a batch of moduli.
    pub(crate) const BOUND_PASSES: f64 = 0.7;
    /// In the first cache, a batch of moduli spends most of its time between short loops.
    pub(crate) const SMALL_BATCH_FACTOR: f64 = 2.5;
    /// The share of a table's lanes that is not yet reached, or is overestimated, in an average row.
    pub(crate) const IDLE_SHARE: f64 = 0.7;
    /// Where grades are kept in lists: one value takes as long as this many lanes, and an edge is taken to need this long.
    pub(crate) const LISTED_LANES: f64 = 1000.0;
    pub(crate) const LISTED_EDGE_SECONDS: f64 = 1e-4;
    /// Lists are weighed only past so many lanes, or if lanes of this memory do not fit. They also need this many lanes
    /// for each value that unit steps could give the grades.
    pub(crate) const LISTED_FROM_LANES: f64 = 1e7;
    pub(crate) const LANE_BYTES: f64 = 10.0;
    pub(crate) const SCATTER_FACTOR: f64 = 64.0;
}

/// Exact counts in limbs. Fit by the time of `rowsweep count hard-squares NxN`, with and without `--exact residues`.
pub(super) mod limbs {
    /// The bits of a limb on a board of usual width.
    pub(crate) const RADIX: f64 = 46.0;
    /// A row with its carries, in rows of residues of as many bytes.
    pub(crate) const CARRY_FACTOR: f64 = 1.1;
    /// An operator is laid out for one more pass for every so many bits. Checkpoints hash that layout.
    pub(crate) const PLANNED_BITS: f64 = 100.0;
}

/// `dense`. Fit by `rowsweep bench knights Nx100 N=3..7 -k 20 --mod 1e9+7 --strategy dense`.
pub(super) mod dense {
    /// One entry of the matrix: to fill it, and to look at it in a sweep.
    pub(crate) const FILL_SECONDS: f64 = 2e-9;
    pub(crate) const ENTRY_SECONDS: f64 = 0.6e-9;
    /// An entry that is not 0, each byte of its lanes, and starting a row.
    pub(crate) const EDGE_SECONDS: f64 = 3e-9;
    pub(crate) const BYTE_SECONDS: f64 = 0.3e-9;
    pub(crate) const ROW_SECONDS: f64 = 200e-9;
}

/// `ranked`. Fit by `rowsweep bench knights Nx20 N=10..18 --mod 1e9+7 --strategy ranked`, and the same with `-k 20`.
pub(super) mod ranked {
    /// One operation on the diagram of the states, and how much slower it is once the diagram has left the cache.
    pub(crate) const OPERATION_SECONDS: f64 = 2e-7;
    pub(crate) const CACHED_OPERATIONS: f64 = 3e5;
    pub(crate) const UNCACHED_FACTOR: f64 = 5.0;
    /// The diagram may take this share of the time of the best route, and always this many operations.
    pub(crate) const DIAGRAM_SHARE: f64 = 1.0 / 12.0;
    pub(crate) const FEWEST_OPERATIONS: f64 = 1e4;
    /// The glued rows of a halved board make the diagram costly, but they do not make ranks any less likely to win.
    pub(crate) const GLUED_DIAGRAM_SHARE: f64 = 1.0;
    /// One state at one cell: with one word in a state, and for each vector of grades.
    pub(crate) const WORD_SECONDS: f64 = 0.25e-9;
    pub(crate) const VECTOR_SECONDS: f64 = 3.3e-9;
    /// One node of a window's graph: to plan it, and to run it with lanes that are mostly empty.
    pub(crate) const NODE_PLAN_SECONDS: f64 = 3e-7;
    pub(crate) const NODE_SECONDS: f64 = 15e-9;
    /// Planning repeats the diagram's work this often. It also takes a time for each state at each distinct cell,
    /// but no more than a time for each such cell.
    pub(crate) const PLAN_FACTOR: f64 = 4.0;
    /// Planning takes this many times as long on a graph, where a cell's neighbours lie in any columns.
    pub(crate) const GRAPH_PLAN_FACTOR: f64 = 16.0;
    pub(crate) const STATE_PLAN_SECONDS: f64 = 20e-9;
    pub(crate) const CELL_PLAN_SECONDS: f64 = 6e-4;
    pub(crate) const ROW_SECONDS: f64 = 2e-6;
    /// The plan's memory for each state at each distinct cell, up to a most. It is at least a share of the vectors.
    pub(crate) const STATE_PLAN_BYTES: f64 = 20.0;
    pub(crate) const MOST_PLAN_BYTES: f64 = 3e7;
    pub(crate) const PLAN_SHARE: f64 = 0.1;
    /// Ranks are likely to win from this width on.
    pub(crate) const WIDE_COLUMNS: u64 = 10;
}

/// `ranked` on rules about what is joined. Fit by `rowsweep bench paths NxN N=10..16 --mod 1e9+7 --strategy ranked`.
pub(super) mod partitions {
    /// One edge between two sets of plugs: to lay it out, its memory then, and to sweep it.
    pub(crate) const LAYOUT_SECONDS: f64 = 40e-9;
    pub(crate) const EDGE_BYTES: f64 = 40.0;
    pub(crate) const EDGE_SECONDS: f64 = 4e-9;
    /// One state of such an edge: with one word in a state, and for each vector of grades.
    pub(crate) const WORD_SECONDS: f64 = 0.25e-9;
    pub(crate) const VECTOR_SECONDS: f64 = 1.5e-9;
    pub(crate) const ROW_SECONDS: f64 = 2e-7;
    /// The arena's room for each state between two rows.
    pub(crate) const SLOTS: f64 = 4.5;
}

/// `trace`. Fit by `rowsweep bench hard-squares NxN N=10..20 --wrap torus --mod 1e9+7 --strategy trace`.
pub(super) mod trace {
    /// Trimming one edge of a cycle, amalgamating it, and finding the orbits along it.
    pub(crate) const EDGE_SECONDS: f64 = 60e-9;
    /// There are this many times more orbits than if every one were as large as the group.
    pub(crate) const ORBIT_FACTOR: f64 = 1.3;
    /// A trace is likely to win on a ring that is at least so wide, and shorter than so many rows.
    /// The second also decides how a torus is split into shards, so it must not change.
    pub(crate) const WIDE_COLUMNS: u64 = 6;
    pub(crate) const LONG_ROWS: u64 = 100_000;
    /// Finding a recurrence and jumping by it, for the square of the number of states.
    pub(crate) const JUMP_SECONDS: f64 = 20e-9;
    /// A ring of so many rows is over twice as long as any rule reaches.
    pub(crate) const MOST_FIRST_ROWS: u64 = 260;
}

/// `template`. Fit by `rowsweep explain` against the time of the jobs on long maps and data in `docs/any-rule.md`.
pub(super) mod template {
    /// A board of fewer rows has too few pieces that repeat to be likely to gain by them.
    pub(crate) const LONG_ROWS: usize = 64;
    /// It may build for this share of the time of the best route, but within these bounds.
    pub(crate) const BUILD_SHARE: f64 = 1.0 / 8.0;
    pub(crate) const LEAST_WORK: u64 = 1 << 15;
    pub(crate) const MOST_WORK: u64 = 1 << 24;
    /// One score: of a state at a cell with ranks, and of an edge of a stored graph.
    pub(crate) const RANKED_SECONDS: f64 = 0.45e-9;
    pub(crate) const EDGE_SECONDS: f64 = 0.2e-9;
    pub(crate) const EDGE_BYTES: f64 = 80.0;
    /// With fewer states than this, ranks leave lanes empty, and a cell takes as long as with this many.
    pub(crate) const FILLING_STATES: f64 = 2048.0;
    /// The most states of a window, and the most memory of the plan of the windows.
    pub(crate) const WINDOW_STATES: f64 = 1000.0;
    pub(crate) const MOST_PLAN_BYTES: f64 = 1e7;
    /// Binding one coefficient, and starting one row or piece.
    pub(crate) const BINDING_SECONDS: f64 = 1.5e-8;
    pub(crate) const ROW_SECONDS: f64 = 5e-8;
}

/// `power`, `recurrence` and `series`. Fit by `rowsweep bench knights Nx10^18 N=3..8 --mod 1e9+7`, with and without `-k 20`.
pub(super) mod long {
    /// They keep only finished answers in a checkpoint, so with one they must win by this factor.
    pub(crate) const UNSAVED_FACTOR: f64 = 20.0;
    /// Multiplying and adding a vector of words, and a single word.
    pub(crate) const VECTOR_SECONDS: f64 = 0.9e-9;
    pub(crate) const WORD_SECONDS: f64 = 0.6e-9;
    /// Multiplying and adding floats of 128 bits.
    pub(crate) const PRECISE_SECONDS: f64 = 6e-9;
    /// Past this time on whole rows, `power` with decimal weights may take the finest graph, and rely on its vector settling.
    pub(crate) const SQUARING_SECONDS: f64 = 5.0;
    /// `series` with decimal weights: the periods in which a vector is taken to settle, and the handicap for each digit that it loses.
    pub(crate) const PLATEAU_PERIODS: f64 = 300.0;
    pub(crate) const PLATEAU_SECONDS: f64 = 1.0;
    /// `power`: starting on an entry of a matrix, taking one vector along an edge, and starting a pass.
    pub(crate) const ENTRY_SECONDS: f64 = 4e-9;
    pub(crate) const EDGE_SECONDS: f64 = 1e-9;
    pub(crate) const PASS_SECONDS: f64 = 2e-5;
    /// One coefficient of a product of polynomials: the least and the most, and for each word of an exact one.
    pub(crate) const COEFFICIENT_SECONDS: f64 = 5e-8;
    pub(crate) const MOST_COEFFICIENT_SECONDS: f64 = 4e-6;
    pub(crate) const EXACT_WORD_SECONDS: f64 = 0.6e-6;
    /// A coefficient of this many binary digits takes twice as long as a residue.
    pub(crate) const COEFFICIENT_BITS: f64 = 640.0;
    /// Mirror images and the like leave one root of the recurrence for this many states.
    pub(crate) const STATES_PER_ROOT: f64 = 2.5;
    /// Its order is looked for with this share of the time, if its guess takes at least that share of a sweep's.
    pub(crate) const PROBE_SHARE: f64 = 0.05;
    pub(crate) const PROBED_FROM_SHARE: f64 = 0.2;
    /// Building the graph for that may take this many times as long.
    pub(crate) const PROBE_BUILD_FACTOR: f64 = 3.0;
    /// The recurrence's coefficients have this share of the digits of a count of as many rows as its order.
    pub(crate) const DIGITS_SHARE: f64 = 0.7;
    /// One step of Berlekamp and Massey for one coefficient, and reading one word of a vector.
    pub(crate) const SEARCH_SECONDS: f64 = 3e-9;
    pub(crate) const READ_SECONDS: f64 = 2e-9;
    /// Cutting several grades off anew after every row takes this many times as long as the row.
    pub(crate) const CUTTING_FACTOR: f64 = 3.0;
    /// `recurrence` is asked first from this length on.
    pub(crate) const RECURRENCE_FROM_ROWS: f64 = 1e7;
}

/// `frontier`. Fit by `rowsweep bench docs/still-life.toml NxN N=6..10 --mod 1e9+7 --strategy frontier`, and the same
/// for `connected-sets`.
pub(super) mod frontier {
    /// One record of two words, each further word, and its plugs.
    pub(crate) const RECORD_SECONDS: f64 = 18e-9;
    pub(crate) const WORD_SECONDS: f64 = 4e-9;
    pub(crate) const PLUGS_SECONDS: f64 = 20e-9;
    /// Starting a step, assembling its program, and one unit of work on the rule's diagrams.
    pub(crate) const STEP_SECONDS: f64 = 7e-7;
    pub(crate) const ASSEMBLY_SECONDS: f64 = 2e-5;
    pub(crate) const COMPILING_SECONDS: f64 = 15e-8;
    /// Where it goes by the size of a stored graph: one edge and one state, if states are packed and if they are not.
    pub(crate) const PACKED_EDGE_SECONDS: f64 = 12e-9;
    pub(crate) const PACKED_STATE_BYTES: f64 = 32.0;
    pub(crate) const UNPACKED_EDGE_SECONDS: f64 = 1e-7;
    pub(crate) const UNPACKED_STATE_BYTES: f64 = 500.0;
    /// An edge of an unpacked state whose values are renamed.
    pub(crate) const RENAMED_EDGE_SECONDS: f64 = 2.5e-7;
    /// Each further word of an exact count, on an edge and in a state.
    pub(crate) const LIMB_SECONDS: f64 = 1e-9;
    pub(crate) const LIMB_BYTES: f64 = 16.0;
    /// A trial returns to the planner after about this long.
    pub(crate) const TURN_SECONDS: f64 = 1e-3;
    /// A trial that waits gives up its layer if that is larger than this, or than this share of the limit.
    pub(crate) const WAITING_BYTES: f64 = (16 << 20) as f64;
    pub(crate) const WAITING_SHARE: f64 = 1.0 / 16.0;
    /// A trial that has taken this long first has the states counted, in case they are far too many.
    pub(crate) const COUNTED_FROM_SECONDS: f64 = 0.1;
    /// One decision in the search for the backbone. Fit by `benches/puzzles.py mosaic`.
    pub(crate) const DECISION_SECONDS: f64 = 1e-6;
    /// The search gets this share of the time that a trial still needs, each time that comes to so many times more work.
    pub(crate) const SEARCH_SHARE: f64 = 0.1;
    pub(crate) const SEARCH_FACTOR: u64 = 6;
    /// The least and the most decisions of a search, and the most places of a board that is searched.
    pub(crate) const LEAST_SEARCH_WORK: u64 = 20_000;
    pub(crate) const MOST_SEARCH_WORK: u64 = 3_000_000;
    pub(crate) const MOST_SEARCHED: u64 = 1 << 14;
}

/// Samples, listings and marginals. Fit by timing `rowsweep sample docs/still-life.toml 8x8`, with and without
/// `--strategy frontier`.
pub(super) mod sampling {
    /// The memory of each cell in the lists of steps, however small the graph is.
    pub(crate) const STEP_BYTES: f64 = 64.0;
    /// Growing the layers again for each sweep takes this many times as long as a count by `frontier`.
    pub(crate) const REGROWING_FACTOR: f64 = 12.0;
    /// One lane of one stored edge. An edge takes as long as with this many lanes at least.
    pub(crate) const LANE_SECONDS: f64 = 2e-9;
    pub(crate) const FEWEST_LANES: f64 = 4.0;
    /// Where the layers could be grown instead, storing is given up after this many times its estimate and this much more.
    pub(crate) const OVERRUN_FACTOR: f64 = 8.0;
    pub(crate) const SPARE_WORK: f64 = 1e6;
    /// The rest choose the side. A seed's samples depend on that, so they must not be fitted again.
    /// A sweep of fewer edges is not worth a look along the other side, which must have this many times fewer.
    pub(crate) const QUICK_EDGES: f64 = 1e6;
    pub(crate) const SIDE_FACTOR: f64 = 4.0;
    /// The time of an edge and of a unit of building, as the choice reckons them, and its limit of memory.
    pub(crate) const SIDE_EDGE_SECONDS: f64 = 1e-9;
    pub(crate) const SIDE_UNIT_SECONDS: f64 = 80e-9;
    pub(crate) const SIDE_BYTES: u64 = 1 << 30;
    /// Two sides are raced for this long at most, and the longer one is given up only if it is this many times slower.
    pub(crate) const RACE_SECONDS: f64 = 0.5;
    pub(crate) const RACE_FACTOR: f64 = 8.0;
}

/// What an estimate may spend. Fit by `benches/random_rules.py`.
pub(super) mod estimating {
    /// A graph that takes no more work than this is simply built.
    pub(crate) const FIRST_WORK: u64 = 12_000;
    /// No estimate spends more than this on one board. A job is tried this far before it is refused on an estimate.
    pub(crate) const LAST_WORK: u64 = 1 << 20;
    /// Compiling a rule may take this much, to see whether it has values that are alike.
    pub(crate) const ALIKE_WORK: u64 = 1 << 18;
    /// One narrower board may take this share of the real build, or of the time of the best route.
    pub(crate) const PROBE_SHARE: f64 = 1.0 / 40.0;
    /// A build of more work than this is hopeless, and needs no fine estimate.
    pub(crate) const HOPELESS_WORK: f64 = 1e18;
    /// A graph that seems not to fit is tried for [`LAST_WORK`] only if the best route is as slow as this.
    pub(crate) const LAST_TRY_FROM_SECONDS: f64 = 10.0;
    /// Estimating whole rows takes some milliseconds, which a route quicker than this leaves nothing to win with.
    pub(crate) const ROWS_FROM_SECONDS: f64 = 0.02;
    /// A route whose memory seems to be this many times the limit is refused untried: if that is the size of its own
    /// graph, and if it stores none, so that its states may be far fewer.
    pub(crate) const DOUBT_FACTOR: f64 = 16.0;
    pub(crate) const TREND_DOUBT_FACTOR: f64 = 1e4;
    /// A strategy from outside the crate is told sizes as if the best route took this long.
    pub(crate) const CUSTOM_RIVAL_SECONDS: f64 = 1.0;
}

/// `polynomial`. Fit them with `rowsweep bench knights NxN N=10..30:5 -k 6`.
pub(super) mod polynomial {
    /// It is not asked about a board whose frontier has fewer cells than this.
    pub(crate) const FROM_WIDTH: u64 = 8;
    /// Past this width, `frontier` is not tried on a small board whose pieces are over half as many.
    pub(crate) const CROWDED_WIDTH: u64 = 24;
    /// A run that is shorter than this loses little if a checkpoint keeps nothing of it.
    pub(crate) const UNSAVED_SECONDS: f64 = 30.0;
    /// The small boards take this many times as long as their sweeps are reckoned to, since each is planned and built anew.
    pub(crate) const SETUP_FACTOR: f64 = 1.5;
    /// Planning one small board, and adding one coefficient of its logarithm.
    pub(crate) const BOARD_SECONDS: f64 = 3e-4;
    pub(crate) const COEFFICIENT_SECONDS: f64 = 1e-6;
    /// The widest of them is planned for this share of the time of the best route, and no longer than this.
    pub(crate) const ESTIMATE_SHARE: f64 = 0.1;
    pub(crate) const MOST_ESTIMATE_SECONDS: f64 = 0.3;
}

/// How the planner shares its work out. Fit by `benches/planner.py` and `benches/random_rules.py`.
pub(super) mod policy {
    /// A decimal's route is chosen as if there were so many threads.
    pub(crate) const DECIMAL_THREADS: usize = 2;
    /// Once a route is this quick, weighing the others would take longer than taking it.
    pub(crate) const QUICK_SECONDS: f64 = 4e-3;
    /// Renaming a state costs about this many plain steps, and with so many alike values it merges at least so many states.
    pub(crate) const MANY_ALIKE_VALUES: usize = 8;
    /// Nor does weighing go on once it has taken this share of the time of the best route.
    pub(crate) const WEIGHING_SHARE: f64 = 0.1;
    /// Before anything is known, estimates are made as if there were a route this quick.
    pub(crate) const FIRST_RIVAL_SECONDS: f64 = 0.1;
    /// If this many strategies come to no estimate then, the rule is costly to compile, and the rest wait.
    pub(crate) const FIRST_MISSES: usize = 2;
    /// The strategies are asked again when the best route has become this much slower: a trial, and any other.
    pub(crate) const TRIAL_SLOWDOWN_FACTOR: f64 = 4.0;
    pub(crate) const ROUTE_SLOWDOWN_FACTOR: f64 = 2.0;
    /// Asking them all takes about this share of the time of the best route.
    pub(crate) const ASKING_SHARE: f64 = 1.0 / 8.0;
    /// The longer side seldom makes the better row, so it has this share of the work on estimates.
    pub(crate) const LONG_SIDE_SHARE: f64 = 1.0 / 16.0;
    /// A trial along it may take this share of the other's time, to show that it is this many times quicker.
    pub(crate) const SECOND_TRIAL_SHARE: f64 = 0.02;
    pub(crate) const SECOND_TRIAL_FACTOR: f64 = 2.0;
    /// A graph may be built for this many times its estimate.
    pub(crate) const OVERRUN_FACTOR: f64 = 4.0;
    /// A guess is a route of which only a floor is known. It is ranked as if it took this many times as long,
    /// and its graph may be built for this share of the time of the best other route.
    pub(crate) const GUESS_FACTOR: f64 = 16.0;
    pub(crate) const GUESS_SHARE: f64 = 0.25;
    /// Guesses that seldom come off have a further share of that: a graph of whole rows, a graph for a long map
    /// that `template` has not taken, and at least this much for one with sums in its states.
    pub(crate) const ROWS_SHARE: f64 = 0.25;
    pub(crate) const LONG_MAP_SHARE: f64 = 0.25;
    pub(crate) const LEAST_SUMS_SHARE: f64 = 1.0 / 16.0;
    /// On a board of this many rows, a graph is swept far more often than it is built.
    pub(crate) const SETTLING_ROWS: f64 = 256.0;
    /// With more vertices than this on the frontier, it is not a grade that has made a trial run out. A guess then
    /// has only so long for its last chance.
    pub(crate) const HOPELESS_VERTICES: u64 = 64;
    pub(crate) const HOPELESS_SECONDS: f64 = 0.1;
    /// Once the trials have run out of memory, a guess is tried for its share of this long, and a graph that seems
    /// not to fit is tried only within this factor of the limit.
    pub(crate) const LAST_CHANCE_SECONDS: f64 = 4.0;
    pub(crate) const LAST_DOUBT_FACTOR: f64 = 2.0;
    /// A plan that is only looked at may spend this much. A dense rule's trial takes up to three times what is reckoned.
    pub(crate) const PREVIEW_SECONDS: f64 = 0.8;
    /// A checkpoint's route is given up for one that more memory has opened, if that is this many times as quick.
    pub(crate) const RESTART_FACTOR: f64 = 4.0;
    /// A time that is called known should be right to within this factor.
    pub(crate) const KNOWN_FACTOR: f64 = 4.0;
}

/// The top of a spectrum, for `growth`.
pub(super) mod spectra {
    /// The products with the matrix that one eigenvector takes.
    pub(crate) const PRODUCTS: f64 = 40.0;
    /// An edge of a stored graph: its time and memory while the graph is cut into parts, and its time in a product.
    pub(crate) const EDGE_SECONDS: f64 = 1.5e-7;
    pub(crate) const EDGE_BYTES: f64 = 130.0;
    pub(crate) const PRODUCT_SECONDS: f64 = 1e-9;
    /// The density of a grade with no weight may take this long, plus so many times as long as the growth factor alone.
    pub(crate) const DENSITY_SECONDS: f64 = 1.0;
    pub(crate) const DENSITY_FACTOR: f64 = 5.0;
}
