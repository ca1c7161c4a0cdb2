"""The changes that people make, but for adding labels, which is in `annotations.kinds`.

An action checks the user's permission, owns the transaction, and announces the change. Pages, the
API and commands all call these functions.
"""
