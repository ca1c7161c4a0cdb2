"""The rules that turn people's labels into the values in force."""
