"""What a team has done so far: progress, agreement and disputes. Nothing here writes."""
