"""Derive the cast, turns, speakers and mentions in force from the labels and the predictions.

Both writers come here while they hold the book's lock: an action after adding labels, and a stage
after replacing its predictions. The columns written here can always be derived again.
"""
