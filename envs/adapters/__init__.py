"""The AEC, Parallel and batch faces of the engine. They know no game."""
