; Words as floats. `regular` ones are finite and not zero.
(define-fun negative ((x Word)) Bool (bvslt x #x00000000))
(define-fun magnitude ((x Word)) Word (bvand x #x7fffffff))
(define-fun null ((x Word)) Bool (= (magnitude x) #x00000000))
(define-fun infinite ((x Word)) Bool (= (magnitude x) #x7f800000))
(define-fun nan ((x Word)) Bool (bvugt (magnitude x) #x7f800000))
(define-fun regular ((x Word)) Bool (not (or (null x) (infinite x) (nan x))))
(define-fun normal ((x Word)) Bool (and (regular x) (not (subnormal x))))
(define-fun same ((x Word) (y Word)) Bool (or (= x y) (and (nan x) (nan y))))

; Exponents are signed words.
(define-fun lesser ((a Word) (b Word)) Word (ite (bvslt a b) a b))
(define-fun greater ((a Word) (b Word)) Word (ite (bvslt a b) b a))
(define-fun less-by ((a Word) (n (_ BitVec 8))) Word (bvsub a ((_ zero_extend 24) n)))
(define-fun least-normal () Word (bvneg (_ bv126 32)))

; The exponents of the highest and the lowest one of a regular number: 2 and -1 for 6.5 = 110.1b.
(define-fun biased ((x Word)) Word ((_ zero_extend 24) ((_ extract 30 23) x)))
(define-fun top ((x Word)) Word
  (ite (subnormal x) (bvsub (bvneg (_ bv118 32)) (clz (bvand x #x007fffff))) (bvsub (biased x) (_ bv127 32))))
(define-fun bottom ((x Word)) Word
  (bvadd (ite (subnormal x) (bvneg (_ bv149 32)) (bvsub (biased x) (_ bv150 32))) (ctz (bvor x #x00800000))))

(define-fun congruent ((x Word) (y Word)) Bool
  (=> (= (magnitude x) (magnitude y)) (and (= (top x) (top y)) (= (bottom x) (bottom y)))))

; The facts that follow are about an operation's result `r`, rounded to nearest with subnormals kept.
; `tiny` says that the unrounded result is not zero and is below 2^-126.
(define-fun tininess ((r Word) (tiny Bool)) Bool
  (ite tiny (bvule (magnitude r) #x00800000) (not (subnormal r))))

; The unrounded result is zero or reaches 2^e, or else it is a multiple of 2^e.
(define-fun reaches ((r Word) (tiny Bool) (e Word)) Bool
  (and (=> tiny (bvslt e least-normal)) (=> (regular r) (bvsge (top r) e))))
(define-fun multiple ((r Word) (tiny Bool) (e Word)) Bool
  (and (=> tiny (bvslt e least-normal)) (=> (regular r) (bvsge (bottom r) e))))
; The rounded result is finite and below 2^(e + 1), unless that is beyond the finite numbers.
(define-fun at-most ((r Word) (e Word)) Bool
  (and (=> (infinite r) (bvsge e (_ bv128 32))) (=> (regular r) (bvsle (top r) e))))

; A sum of a regular `z` and a term with the given sign and ones, which has at most `bits` bits.
(define-fun terms-facts
  ((sign Bool) (high Word) (low Word) (bits (_ BitVec 8)) (z Word) (r Word) (tiny Bool)) Bool
  (let ((larger (greater high (top z))))
    (and (not (nan r))
         (multiple r tiny (lesser low (bottom z)))
         (multiple r tiny (less-by larger bits))
         (=> (= sign (negative z)) (and (= (negative r) sign) (not (null r)) (reaches r tiny larger))))))

(define-fun sum-facts ((x Word) (y Word) (r Word) (tiny Bool)) Bool
  (and (= tiny (subnormal r))
       (ite (or (nan x) (nan y) (and (infinite x) (infinite y) (distinct x y))) (nan r)
       (ite (and (null x) (null y)) (= r (bvand x y))
       (ite (or (infinite x) (null y)) (= r x)
       (ite (or (infinite y) (null x)) (= r y)
            (and (terms-facts (negative x) (top x) (bottom x) (_ bv24 8) y r tiny)
                 (at-most r (bvadd (greater (top x) (top y)) (_ bv1 32)))
                 (=> (bvsle (top y) (less-by (top x) (_ bv26 8))) (= r x))
                 (=> (bvsle (top x) (less-by (top y) (_ bv26 8))) (= r y)))))))))

(define-fun no-product ((x Word) (y Word)) Bool
  (or (nan x) (nan y) (and (null x) (infinite y)) (and (infinite x) (null y))))
(define-fun with-sign ((x Word) (y Word) (size Word)) Word (bvor (bvand (bvxor x y) #x80000000) size))

(define-fun product-facts ((x Word) (y Word) (r Word) (tiny Bool)) Bool
  (and (tininess r tiny)
       (=> tiny (and (regular x) (regular y)))
       (ite (no-product x y) (nan r)
       (ite (or (infinite x) (infinite y)) (= r (with-sign x y #x7f800000))
       (ite (or (null x) (null y)) (= r (with-sign x y #x00000000))
            (and (not (nan r))
                 (= (negative r) (negative (bvxor x y)))
                 (=> (null r) tiny)
                 (reaches r tiny (bvadd (top x) (top y)))
                 (multiple r tiny (bvadd (bottom x) (bottom y)))
                 (at-most r (bvadd (top x) (top y) (_ bv2 32)))))))))

(define-fun fma-facts ((x Word) (y Word) (z Word) (r Word) (tiny Bool)) Bool
  (and (tininess r tiny)
       (ite (not (and (regular x) (regular y)))
            ; The product is exact.
            (sum-facts (ite (no-product x y) #x7fc00000
                            (with-sign x y (ite (or (null x) (null y)) #x00000000 #x7f800000)))
                       z r tiny)
       (ite (null z) (product-facts x y r tiny)
       (ite (regular z)
            (terms-facts (negative (bvxor x y)) (bvadd (top x) (top y)) (bvadd (bottom x) (bottom y))
                         (_ bv48 8) z r tiny)
            (and (not tiny) (same r z)))))))

(define-fun no-quotient ((x Word) (y Word)) Bool
  (or (nan x) (nan y) (and (null x) (null y)) (and (infinite x) (infinite y))))
; What IEEE 754 says of a quotient whose operands are not both regular.
(define-fun special-quotient ((x Word) (y Word) (r Word)) Bool
  (ite (no-quotient x y) (nan r)
       (= r (with-sign x y (ite (or (infinite x) (null y)) #x7f800000 #x00000000)))))
; A result that is infinite or reaches 2^e, if that is a normal number.
(define-fun surely-reaches ((r Word) (e Word)) Bool
  (=> (bvsge e least-normal) (or (infinite r) (and (regular r) (bvsge (top r) (lesser e (_ bv127 32)))))))

(define-fun quotient-facts ((x Word) (y Word) (r Word) (tiny Bool)) Bool
  (and (tininess r tiny)
       (ite (and (regular x) (regular y))
            (let ((least (less-by (bvsub (top x) (top y)) (_ bv1 8))))
              (and (reaches r tiny least) (surely-reaches r least)))
            (and (not tiny) (special-quotient x y r)))))

(define-fun root-facts ((x Word) (r Word) (tiny Bool)) Bool
  (and (not tiny)
       (ite (null x) (= r x)
       (ite (or (nan x) (negative x)) (nan r)
       (ite (infinite x) (= r x)
            (and (normal r) (not (negative r)) (reaches r tiny (bvashr (top x) (_ bv1 32)))))))))
