"""The start search: from a formula's structure and the data alone, to the basin of the best minimum."""
