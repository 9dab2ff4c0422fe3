"""What each bid is worth, if the rivals keep their habits."""
