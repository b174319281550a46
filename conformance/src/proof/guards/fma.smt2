; The solver does not finish `fp.fma` of regular factors and a finite addend. So that is taken in
; three steps through binary64, and each step passes on only some facts about its result.
(define-sort Double () (_ BitVec 64))
(define-fun double ((x Double)) Float64 ((_ to_fp 11 53) x))
(define-fun ordinary ((x Double)) Bool (fp.isNormal (double x)))
(define-fun minus ((x Double)) Bool (= ((_ extract 63 63) x) #b1))
(define-fun high ((x Double)) Word (bvsub ((_ zero_extend 21) ((_ extract 62 52) x)) (_ bv1023 32)))
(define-fun low ((x Double)) Word
  (ite (= ((_ extract 31 0) x) #x00000000)
       (bvadd (less-by (high x) (_ bv20 8)) (ctz (bvor ((_ extract 63 32) x) #x00100000)))
       (bvadd (less-by (high x) (_ bv52 8)) (ctz ((_ extract 31 0) x)))))
(define-fun by-steps () Bool (and (regular x0) (regular x1) (or (null x2) (regular x2))))

; 1. The exact product `p`, which binary64 always holds. These facts about it are taken as known: the
; exponents of the factors' highest ones add up, with at most one carry, and so do those of the lowest.
(declare-const p Double)
(define-fun of-product () Bool
  (let ((least (bvadd (top x0) (top x1))))
    (and (ordinary p)
         (= (minus p) (negative (bvxor x0 x1)))
         (or (= (high p) least) (= (high p) (bvadd least (_ bv1 32))))
         (bvsge (low p) (bvadd (bottom x0) (bottom x1))))))

; 2. The sum `s`. Rounding it to odd here and to nearest afterwards equals one rounding of the exact
; sum. Rounding to odd goes either up or down, and this covers both.
(declare-const s Double)
(declare-const z Double)
(declare-const upward Bool)
(define-fun widens () Bool (= (double z) ((_ to_fp 11 53) RNE (float x2))))
(define-fun of-addend () Bool
  (ite (null x2) (fp.isZero (double z))
       (and (ordinary z) (= ((_ extract 28 0) z) (_ bv0 29))
            (= (minus z) (negative x2)) (= (high z) (top x2)) (= (low z) (bottom x2)))))
(define-fun moderate ((x Double)) Bool
  (and (ordinary x) (bvsle (bvneg (_ bv400 32)) (high x)) (bvsle (high x) (_ bv400 32))))
(define-fun addable () Bool
  (and (moderate p) (or (moderate z) (fp.isZero (double z))) (= ((_ extract 28 0) z) (_ bv0 29))))
(define-fun adds () Bool (= (double s) (fp.add (ite upward RTP RTN) (double p) (double z))))
(define-fun of-sum () Bool
  (let ((larger (greater (high p) (high z))) (smaller (lesser (high p) (high z))))
    (ite (fp.isZero (double z)) (= s p)
         (and (or (fp.isZero (double s)) (and (ordinary s) (bvsge (low s) (lesser (low p) (low z)))))
              (=> (bvsle smaller (less-by larger (_ bv2 8)))
                  (and (ordinary s) (bvsge (high s) (less-by larger (_ bv1 8)))))
              (=> (= (minus p) (minus z))
                  (and (ordinary s) (= (minus s) (minus p)) (bvsge (high s) larger)))))))

; 3. The result `r`.
(define-fun narrows ((r Word) (tiny Bool)) Bool
  (and (= (float r) ((_ to_fp 8 24) RNE (double s)))
       (= tiny (and (ordinary s) (bvslt (high s) least-normal)))))
(define-fun of-result ((r Word) (tiny Bool)) Bool
  (ite (ordinary s)
       (and (not (nan r)) (= (negative r) (minus s)) (tininess r tiny)
            (=> (null r) (and tiny (bvslt (high s) (bvneg (_ bv149 32)))))
            (reaches r tiny (high s)) (multiple r tiny (low s)) (at-most r (bvadd (high s) (_ bv1 32))))
       (=> (fp.isZero (double s)) (and (null r) (not tiny)))))
