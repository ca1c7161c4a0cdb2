"""Character identification: alias resolution, gender, the narrator and label constraints."""
