"""Topics in open survey answers, and which groups mention them."""
