"""What is stored: tables, queries, encryption and the shortlist index."""
