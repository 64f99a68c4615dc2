//! Counters inside 3DS, Vita and Wii U applications.
