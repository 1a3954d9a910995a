"""What a reader sees of an element: its text, its looks, its picture, its table or its row."""
