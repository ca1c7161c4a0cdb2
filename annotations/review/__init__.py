"""Reviewing speakers: the queues of turns, what each turn shows, and the estimated accuracy."""
