"""Problems with known answers, and how often stopped runs cover those."""
