; The product of two binary64 significands, from the four products of their words. `partial` is the
; whole product of two words, of which the proof uses only a bound.
(define-fun shared-product ((x Word) (y Word) (other (_ BitVec 64))) (_ BitVec 64)
  (let ((whole (ite (bvult x y) (partial x y) (partial y x))))
    (ite (bvule whole #xfffffffe00000001) whole #xfffffffe00000001)))
(define-fun placed ((x Word) (y Word) (place (_ BitVec 128))) (_ BitVec 128)
  (bvshl ((_ zero_extend 64) (shared-product x y (_ bv0 64))) place))
(define-fun upper ((x (_ BitVec 64))) Word ((_ extract 63 32) x))
(define-fun lower ((x (_ BitVec 64))) Word ((_ extract 31 0) x))
(define-fun long-product ((x (_ BitVec 64)) (y (_ BitVec 64))) (_ BitVec 128)
  (bvadd (placed (upper x) (upper y) (_ bv64 128)) (placed (lower x) (lower y) (_ bv0 128))
         (placed (upper x) (lower y) (_ bv32 128)) (placed (lower x) (upper y) (_ bv32 128))))

; A finite nonzero number is (long-significand x) * 2^((long-exponent x) - 1086), with the leading
; one at bit 63.
(define-fun long-field ((x (_ BitVec 64))) Word ((_ zero_extend 21) ((_ extract 62 52) x)))
(define-fun long-gap ((x (_ BitVec 64))) Word
  (let ((high (bvand (upper x) #x000fffff)))
    (ite (distinct (long-field x) #x00000000)
         #x0000000b
         (ite (= high #x00000000) (bvadd #x00000020 (clz (lower x))) (clz high)))))
(define-fun long-significand ((x (_ BitVec 64))) (_ BitVec 64)
  (bvor (bvshl x (wide (long-gap x))) #x8000000000000000))
(define-fun long-exponent ((x (_ BitVec 64))) Word
  (ite (= (long-field x) #x00000000) (bvsub #x0000000c (long-gap x)) (long-field x)))

; The exact product of two finite nonzero numbers, in binary128. `digits` is the product of their
; significands, which lies in [2^126, 2^128) and ends in 22 zeros.
(define-fun is-product ((digits (_ BitVec 128))) Bool
  (and (distinct ((_ extract 127 126) digits) #b00) (= ((_ extract 21 0) digits) (_ bv0 22))
       (bvule digits #xfffffffffffff0000000000000400000)))
(define-fun exact-long-product ((x (_ BitVec 64)) (y (_ BitVec 64)) (digits (_ BitVec 128))) Float128
  (let ((carry ((_ extract 127 127) digits)))
    (fp ((_ extract 63 63) (bvxor x y))
        ; 14337 is the new bias less the two old ones.
        (bvadd ((_ extract 14 0) (bvadd (long-exponent x) (long-exponent y)))
               (_ bv14337 15) ((_ zero_extend 14) carry))
        (ite (= carry #b1) ((_ extract 126 15) digits) ((_ extract 125 14) digits)))))
