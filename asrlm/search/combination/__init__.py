"""Several recognisers' transcripts, aligned into one confusion network and searched."""
