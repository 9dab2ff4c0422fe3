"""What measures: matches, the benchmark, the arena and the leaderboard."""

import bidzoo.support  # noqa: F401  # old module paths are found through it
