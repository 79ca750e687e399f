"""Online Newton steps at several rates, with a full, diagonal or sketched matrix."""
