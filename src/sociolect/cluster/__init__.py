"""The same jobs over shards, on Dask."""
