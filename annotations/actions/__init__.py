"""Every change that a person makes. Pages, the API and commands all call these functions.

An action checks the user's permission, owns the transaction, and announces the change.
"""
