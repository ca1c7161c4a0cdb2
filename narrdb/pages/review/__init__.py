"""Label speakers by keyboard."""
