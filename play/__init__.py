"""What people and frontends touch: the server, the tables and the questions."""
