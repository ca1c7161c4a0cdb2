"""Write a book in the four files of BookNLP (Bamman), for scripts that read those."""
