"""What people and frontends touch: the server, the tables and the questions."""

import bidzoo.support  # noqa: F401  # old module paths are found through it
