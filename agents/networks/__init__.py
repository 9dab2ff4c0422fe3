"""What networks share, whatever the game: ONNX graphs, the general network and plainly right moves."""
