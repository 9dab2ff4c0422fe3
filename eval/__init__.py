"""What measures: matches, exact solvers, ratings and reports."""
