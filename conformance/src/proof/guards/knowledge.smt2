; What the analysis's knowledge of a value means. `flush`, `limit` and `any-size` come before this.
(define-fun between ((low Word) (n Word) (high Word)) Bool (and (bvsle low n) (bvsle n high)))
(define-fun smaller-than ((x Word) (e Word)) Bool (or (null x) (and (regular x) (bvslt (top x) e))))

(define-fun knows
  ((floor Word) (quantum Word) (positive Bool) (nonzero Bool)
   (may-be-wrong Bool) (below Word) (vanishes Bool) (right Word) (fast Word)) Bool
  (and (=> (regular right)
           (and (bvsge (top right) floor) (bvsge (bottom right) quantum) (=> positive (not (negative right)))))
       (=> nonzero (not (or (null right) (and flush (subnormal right)))))
       (or (same right fast)
           (and may-be-wrong
                (=> (distinct below any-size) (and (smaller-than right below) (smaller-than fast below)))
                (=> vanishes (or (null fast) (nan fast)))))
       ; A value that may be wrong is one that a test can confirm.
       (=> may-be-wrong (ite (= below any-size) vanishes (between (bvneg (_ bv125 32)) below limit)))
       ; The exponents stay in a range in which no rule overflows.
       (between (bvneg (_ bv149 32)) floor (_ bv1000 32))
       (between (bvneg (_ bv1000 32)) quantum (_ bv1000 32))))
