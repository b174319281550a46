; What is assumed of the results `r` that a device only estimates. Of a subnormal operand nothing is,
; except where one is named.
(define-fun at-least ((r Word) (e Word)) Bool
  (=> (regular r) (and (not (negative r)) (bvsge (top r) e))))
(define-fun minus ((n (_ BitVec 12))) Float32 ((_ to_fp 8 24) RNE (bvneg n)))

; Within a factor of two, for a divisor below 2^126.
(define-fun estimates-quotient ((x Word) (y Word) (r Word)) Bool
  (=> (not (or (subnormal x) (subnormal y) (infinite y)))
      (ite (and (regular x) (regular y))
           (=> (bvslt (top y) (_ bv126 32)) (surely-reaches r (less-by (bvsub (top x) (top y)) (_ bv2 8))))
           (special-quotient x y r))))

; Within a factor of two. A zero, an infinity, a NaN or a negative operand gives no regular number.
(define-fun estimates-sqrt ((x Word) (r Word)) Bool
  (=> (not (subnormal x))
      (ite (and (regular x) (not (negative x)))
           (at-least r (less-by (bvashr (top x) (_ bv1 32)) (_ bv1 8)))
           (not (regular r)))))
(define-fun estimates-inverse-sqrt ((x Word) (r Word)) Bool
  (=> (not (subnormal x))
      (ite (and (regular x) (not (negative x)))
           (at-least r (less-by (bvashr (bvnot (top x)) (_ bv1 32)) (_ bv1 8)))
           (not (regular r)))))

; At least 2^-120 from `low` up, and zero from `vanishing` down. e^-83 is 2^-119.7, and e^-110 is 2^-158.7.
(define-fun exponential ((x Word) (r Word) (low Float32) (vanishing Float32)) Bool
  (and (=> (not (fp.lt (float x) low)) (at-least r (bvneg (_ bv120 32))))
       (=> (fp.leq (float x) vanishing) (null r))))
(define-fun estimates-exp ((x Word) (r Word)) Bool (exponential x r (minus (_ bv83 12)) (minus (_ bv110 12))))
(define-fun estimates-exp2 ((x Word) (r Word)) Bool (exponential x r (minus (_ bv119 12)) (minus (_ bv160 12))))

; A power of zero is 0, 1, an infinity or a NaN.
(define-fun estimates-pow ((x Word) (y Word) (r Word)) Bool
  (=> (and (null x) (regular r)) (= r #x3f800000)))

; No other function has a true result near the subnormals, except for x + O(x^3) at a tiny x.
(define-fun estimates-other ((x Word) (r Word)) Bool (=> (not (subnormal x)) (not (subnormal r))))
(define-fun estimates-odd ((x Word) (r Word)) Bool
  (=> (and (regular r) (=> (regular x) (bvsge (top x) (bvneg (_ bv100 32))))) (normal r)))
