"""Files and exports into one table of posts and back; cleaning and labelling."""
