"""Tell genres apart by what their stories are made of, as paper 003 does."""
