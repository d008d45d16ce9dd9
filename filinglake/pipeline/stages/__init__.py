"""The stages, each a function over Arrow batches with the SQL that feeds it."""
