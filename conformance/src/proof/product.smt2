; A finite nonzero number is (significand x) * 2^((exponent x) - 158), with the leading one at bit 31.
(define-fun field ((x Word)) Word ((_ zero_extend 24) ((_ extract 30 23) x)))
(define-fun gap ((x Word)) Word (ite (subnormal x) (clz (bvand x #x007fffff)) #x00000008))
(define-fun significand ((x Word)) Word (bvor (bvshl x (gap x)) #x80000000))
(define-fun exponent ((x Word)) Word (ite (subnormal x) (bvsub #x00000009 (gap x)) (field x)))

; The product of the two 24-bit significands. Only its range is known.
(declare-const unknown (_ BitVec 48))
(assert (and (bvule #x400000000000 unknown) (bvule unknown #xfffffe000001)))
(define-fun digits ((x Word)) (_ BitVec 48) ((_ zero_extend 24) ((_ extract 31 8) (significand x))))
(define-fun true-product () (_ BitVec 48) (bvmul (digits x0) (digits x1)))

; The product of two words that are those significands, each shifted without loss. For any other
; words it is `other`, about which nothing is known.
(define-fun is-shifted ((x Word) (factor Word)) Bool (= (bvshl x (clz x)) (significand factor)))
(define-fun shared-product ((x Word) (y Word) (other (_ BitVec 64))) (_ BitVec 64)
  (ite (or (= x #x00000000) (= y #x00000000))
       (_ bv0 64)
       (ite (or (and (is-shifted x x0) (is-shifted y x1)) (and (is-shifted x x1) (is-shifted y x0)))
            (bvlshr (concat unknown #x0000) (wide (bvadd (clz x) (clz y))))
            other)))

; The exact product of two numbers that are x0 and x1 or zeros, which binary64 always holds.
(define-fun exact ((x Word)) Float64 ((_ to_fp 11 53) RNE (float x)))
(define-fun finite ((x Word)) Bool (distinct (field x) #x000000ff))
(define-fun is-zero ((x Word)) Bool (fp.isZero (float x)))
(define-fun exact-product ((x Word) (y Word)) Float64
  (let ((sign ((_ extract 31 31) (bvxor x y)))
        (carry ((_ extract 47 47) unknown))
        (sum ((_ extract 10 0) (bvadd (exponent x0) (exponent x1))))
        (special (not (and (finite x) (finite y))))
        (null (or (is-zero x) (is-zero y))))
    (ite (or (fp.isNaN (float x)) (fp.isNaN (float y)) (and special null))
         (_ NaN 11 53)
         (ite (or special null)
              (fp sign (ite special #b11111111111 #b00000000000) (_ bv0 52))
              ; 769 is the new bias less the two old ones.
              (fp sign
                  (bvadd sum (_ bv769 11) ((_ zero_extend 10) carry))
                  (ite (= carry #b1)
                       (concat ((_ extract 46 0) unknown) #b00000)
                       (concat ((_ extract 45 0) unknown) #b000000)))))))
