"""The review queue, in which speakers are labelled by keyboard."""
