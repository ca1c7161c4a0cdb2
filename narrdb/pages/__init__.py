"""The pages that sit beside the admin's lists and forms, in the same shell."""
