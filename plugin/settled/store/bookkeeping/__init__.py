"""What runs note down beside the store: plans, receipts, seals, progress and locks."""
