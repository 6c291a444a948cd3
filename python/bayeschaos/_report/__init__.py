"""What a posterior says, in words: the summary, the tables of a notebook, and the report."""
