"""What `train_ranker.py` is made of."""
