"""What is known of one card: its folders, history and evidence, and how it stands."""
