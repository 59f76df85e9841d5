"""The entropy of a picture from the histograms of its neighbouring pairs.

After Razlighi, Kehtarnavaz and Nosratinia, "Computation of image spatial entropy using
quadrilateral Markov random field", IEEE Trans. Image Process. 18(12), 2009. In reading order:

    pairs           histograms of two pixels a fixed offset apart
    ise             image spatial entropy, and how many levels a picture supports
    mutual          what two pictures share, and the ceiling on their fusion
    comparison      the measures that the paper sets beside its own
    shuffling       every measure, from order to noise
    registration    the shift that aligns two pictures

Pictures are whole numbers from 0 to 255, in any form. Offsets are (down, right).
"""
