from ..data.pile import Pile as Pile
