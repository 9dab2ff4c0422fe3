"""What networks share, whatever the game: ONNX graphs, their runner, the general network and plain moves."""
