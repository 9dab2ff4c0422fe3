"""What people and frontends touch: the exports, the server, the tables and the site."""
