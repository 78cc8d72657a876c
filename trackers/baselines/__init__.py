"""SiamFC, SiamRPN, SiamRPN++, SiamBAN, and SiamCAR with its MSAM and AGFM additions."""
